"""A user's decisions overrule the model, and stay with the rows that they were made on."""

import csv
import logging
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

import sts
from sts.errors import DataError
from sts.tasks.decisions import COLUMNS, row_keys
from sts.tasks.rows.frames import as_rows
from tests.retrieval.models import measure_model

MODEL = measure_model()
# The model removes the second and the third for the first.
KETTLES = [f"{the} red kettle leaks at its lid" for the in ("the", "The", "THE")]
A, B, C = KETTLES
D, E = "my old toaster is on fire again", "bread machine burning"


def decided(*lines, by="text"):
    names = [f"{by}_1", f"{by}_2", "label", "keep"]
    return pd.DataFrame([dict(zip(names, line, strict=False)) for line in lines])


def dedupe(rows, decisions, **more):
    return sts.dedupe(rows, decisions=decisions, **{"model": MODEL, "workers": 1} | more)


def match(left, right, decisions, **more):
    return sts.match(left, right, decisions=decisions, model=MODEL, workers=1, **more)


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def originals(rows, decisions, **more):
    return cells(dedupe(rows, decisions, **more)["duplicate_of"])


def downloaded(frame, columns, *lines, id=None):
    """Decisions on the rows at some positions, as the review page writes them."""
    rows = as_rows(frame, columns, 1_000)
    if id:
        rows.name_by(id)
    keys, ids = row_keys(rows, np.arange(len(frame))), rows.ids or [""] * len(frame)
    written = (
        (
            rows.texts[a],
            rows.texts[b],
            label,
            4.5,
            a + 2,
            b + 2,
            ids[a],
            ids[b],
            *keep,
            keys[a],
            keys[b],
        )
        for a, b, label, *keep in (line if len(line) == 4 else (*line, "") for line in lines)
    )
    return pd.DataFrame(written, columns=COLUMNS)


@pytest.mark.parametrize("more", [{}, {"chains": True}, {"remove": "similar"}, {"records": True}])
def test_a_rejected_row_stays_and_an_accepted_one_goes(more):
    rows = [A, B, D, E]
    assert originals(rows, None, **more) == [None, 0, None, None]
    assert originals(rows, decided((A, B, 0), (E, D, 1)), **more) == [None, None, None, 2]


def test_a_rejected_pair_does_not_meet_through_a_third_row():
    found = originals(KETTLES, decided((B, C, 0)))
    assert found == [None, 0, None]
    assert originals([*KETTLES, D], decided((B, D, 1), (A, D, 0))) == [None, None, 0, 1]


def test_an_accepted_row_brings_its_duplicates_along_and_gets_its_real_score():
    found = dedupe([D, A, B], decided((D, A, 1)))
    assert cells(found["duplicate_of"]) == [None, 0, 0]
    assert cells(found["similarity"]) == [None, *MODEL.predict([(D, A), (D, B)])]


def test_the_chosen_row_stays():
    assert originals(KETTLES, decided((A, C, 1, 2))) == [2, 2, None]
    assert originals(KETTLES, decided((C, B, 1, 2)), keep="last") == [1, None, 1]


def test_a_doubtful_row_is_doubtful_no_more_once_it_is_decided():
    rows = ["please cancel my new order 1017 today", "please cancel my new order 1071 today"]
    assert cells(dedupe(rows, None)["similar_to"]) == [None, 0]
    for label, verdict in ((0, "different"), (1, "same")):
        found, pairs = dedupe(rows, decided((*rows, label)), pairs_from=0)
        assert cells(found["similar_to"]) == [None, None]
        assert pairs["verdict"].tolist() == [verdict]


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ([(A, B, 1), (D, E, 1), (B, A, 0)], [4, 2]),
        ([(A, D, 1), (A, B, 1), (D, E, 1), (E, A, 0)], [5, 4, 2]),
        ([(A, D, 1, 1), (D, E, 1), (E, B, 1, 2)], [2, 4, 3]),
    ],
)
def test_a_contradiction_names_the_decisions_that_make_it_and_no_others(lines, named):
    with pytest.raises(DataError, match="contradict each other") as caught:
        dedupe([A, B, D, E], decided(*lines))
    listed = str(caught.value).splitlines()[1:]
    assert [int(line.split()[2]) for line in listed] == named


ROWS = [*KETTLES, D, D.capitalize(), E]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.sampled_from(list(combinations(range(6), 2))), st.booleans(), min_size=1, max_size=6
    )
)
def test_every_decision_is_honoured_unless_they_contradict_each_other(labels):
    accepted = DisjointSet(range(len(ROWS)))
    for pair in filter(labels.get, labels):
        accepted.merge(*pair)
    decisions = decided(*((ROWS[a], ROWS[b], label) for (a, b), label in labels.items()))
    if any(accepted.connected(*pair) and not label for pair, label in labels.items()):
        with pytest.raises(DataError, match="contradict"):
            dedupe(ROWS, decisions)
        return
    kept = [at if own is None else own for at, own in enumerate(originals(ROWS, decisions))]
    assert {(a, b): kept[a] == kept[b] for a, b in labels} == labels
    assert all(kept[own] == own for own in kept)


def test_decisions_follow_their_rows_and_those_without_rows_are_counted(caplog):
    last_week = pd.DataFrame({"text": [A, B, D, E, "an old row"]})
    decisions = downloaded(last_week, "text", (0, 1, 0), (2, 3, 1), (4, 0, 1))
    with caplog.at_level(logging.WARNING):
        found = dedupe(["a new row", E, "more news", B, D, A], decisions)
    assert cells(found["duplicate_of"]) == [None, None, None, None, 1, None]
    assert (found.attrs["decisions_applied"], found.attrs["decisions_unfit"]) == (2, 1)
    assert "left out 1 decision" in caplog.text
    assert "line 4" in caplog.text


def test_without_ids_a_decision_covers_exact_repeats():
    assert originals([A, B, B, A], decided((A, B, 0))) == [None, None, 1, 0]
    assert originals([A, A, A, D, D], decided((A, A, 0))) == [None, None, None, None, 3]


def test_with_ids_a_decision_holds_for_that_row_alone_and_only_while_its_text_is_the_same():
    rows = pd.DataFrame({"number": [70, 71, 72, 73], "text": [A, A, A, D]})
    decisions = downloaded(rows, "text", (0, 1, 0), (1, 3, 1), id="number")
    assert originals(rows, decisions, id="number") == [None, None, 70, 71]
    assert originals(rows.drop(index=1), decisions, id="number") == [None, 70, None]
    reused = rows.assign(text=[A, A, A, E])
    assert originals(reused, decisions, id="number") == [None, None, 70, None]


def test_ids_alone_can_name_the_rows_but_need_their_column():
    rows = pd.DataFrame({"number": [2**53 + 1, 2**53], "text": [A, D]})
    decisions = decided((2**53, 2**53 + 1, "yes"), by="id")
    assert originals(rows, decisions, id="number") == [None, 2**53 + 1]
    with pytest.raises(DataError, match="Give --id"):
        dedupe(rows, decisions)


@pytest.mark.parametrize(
    ("ids", "cause"), [([1, None], "id is blank"), (["x", "x "], "used before")]
)
def test_each_row_needs_an_id_of_its_own(ids, cause):
    with pytest.raises(DataError, match=f"Row 2 of the column id: .*{cause}"):
        dedupe(pd.DataFrame({"id": ids, "text": [A, D]}), None, id="id")


def test_a_text_that_two_different_rows_share_merges_only_the_one_that_was_seen():
    rows = pd.DataFrame({"home": ["Leeds", "", "York"], "work": ["", "Leeds", ""]})
    columns = ["home", "work"]
    seen = downloaded(rows, columns, (1, 2, 1))
    assert originals(rows, seen, columns=columns) == [None, None, 1]
    found = dedupe(rows, decided(("Leeds", "York", 1)), columns=columns)
    assert (cells(found["duplicate_of"]), found.attrs["decisions_unfit"]) == ([None] * 3, 1)


@pytest.mark.parametrize(
    ("name", "encoding"), [("d.csv", "cp1252"), ("d.csv", "utf-16"), ("d.xlsx", None)]
)
def test_decisions_survive_a_spreadsheet(tmp_path, name, encoding):
    rows = pd.DataFrame(
        {
            "id": ["007", "7", "1-2", "12345678901234567"],
            "text": ["0042", "42", "=café", "Łódź\nEast"],
        }
    )
    saved = downloaded(rows, "text", (0, 2, 1, 2), (3, 0, 1), id="id").assign(
        text_1=["42", "?ód?\r\nEast"],
        text_2=["#NAME?", "42"],
        id_1=["7", "1,23457E+16"],
        id_2=["01. Feb", "7"],
        label="TRUE",
        prediction="4,5",
    )
    if encoding:
        saved.to_csv(tmp_path / name, sep=";", index=False, encoding=encoding)
    else:
        saved.to_excel(tmp_path / name, index=False)
    assert originals(rows, tmp_path / name, id="id", columns="text") == ["1-2", None, None, "1-2"]


def test_a_line_whose_text_was_edited_but_not_its_key_is_refused():
    rows = pd.DataFrame({"text": [A, D, E]})
    copied = downloaded(rows, "text", (0, 1, 1)).assign(text_2=E)
    with pytest.raises(DataError, match="line 2: text_2 and key_2 name different rows"):
        dedupe(rows, copied)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([["a", "b", "c"], [A, B, 1]], "no file of decisions"),
        ([["text_1", "text_2", "label"], [A, B, 1], [A, D, "maybe"]], "line 3: the label must be"),
        ([["text_1", "text_2", "label", "keep"], [A, B, 1, 3]], "line 2: keep must be"),
        ([["text_1", "text_2", "label", "key_1"], [A, B, 1, "k3-1"]], "line 2: .* later version"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(tmp_path, lines, message):
    with (tmp_path / "d.csv").open("w", newline="") as file:
        csv.writer(file).writerows(lines)
    with pytest.raises(DataError, match=message):
        dedupe([A, B, D], tmp_path / "d.csv")


def test_a_title_above_the_header_is_passed_over(tmp_path):
    (tmp_path / "d.csv").write_text(f"Table 1,,\n\nText 1,Text 2,Label\n{A},{B},no\n")
    assert originals([A, B], tmp_path / "d.csv") == [None, None]


def test_a_blank_label_is_no_decision():
    assert originals([A, B], decided((A, B, None))) == [None, 0]


def test_against_another_table():
    found = dedupe(
        [A, D, B], decided((A, A, 0), (D, E, 1), (B, A, 0), (B, C, 0)), against=[A, C, E]
    )
    assert cells(found["duplicate_of"]) == [1, 2, None]
    assert cells(found["similar_to"]) == [None] * 3


@pytest.mark.parametrize("more", [{}, {"one_to_one": True}, {"candidates": "tfidf"}])
def test_a_rejected_match_gives_way_and_an_accepted_one_needs_no_threshold(more):
    left, right = [A, D], [A, "the red kettle leaks at its base", E]
    found = match(left, right, decided((A, A, 0), (D, E, 1)), threshold=3, **more)
    assert cells(found["match_index"]) == [1, 2]
    assert found["similarity"][1] < 3


def test_accepted_matches_come_first_however_many_they_are():
    both = decided((A, D, 1), (A, E, 1))
    assert sorted(match([A], [A, D, E], both)["match_index"]) == [1, 2]
    assert match([A], [A, D, E], both, top=3)["match_index"].tolist()[2] == 0
    with pytest.raises(DataError, match=r"(?s)one partner.*line 2 accepts.*line 3 accepts"):
        match([A], [A, D, E], both, one_to_one=True)
    with pytest.raises(DataError, match="both accepted and rejected"):
        match([A], [D], decided((A, D, 1), (A, D, 0)))


def test_an_accepted_match_takes_its_row_from_a_better_one():
    found = match([A, D], [A, E], decided((D, A, 1)), one_to_one=True)
    assert found["match_index"].tolist() == [1, 0]


def test_ids_tell_apart_the_repeats_of_a_match():
    left = pd.DataFrame({"id": ["x", "y"], "text": [A, A]})
    right = pd.DataFrame({"code": [5, 6], "text": [A, A]})
    found = match(left, right, decided(("y", 5, 0), by="id"), id="id", right_id="code")
    assert found["match_id"].tolist() == [5, 6]

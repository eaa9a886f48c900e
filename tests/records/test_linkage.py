"""Records are linked field by field, without labels and better with some."""

import logging
import random

import numpy as np
import pandas as pd
import pytest

import sts
from experiments.linked_records import cora, febrl
from experiments.records.accuracy import after_decisions, ours, pairwise_f1
from sts.records import clustering
from tests.tasks.test_decisions import MODEL, cells, decided

COLUMNS = ["first_name", "surname", "born", "street", "town", "phone"]
INES = ["Ines", "Moreau", "1984-02-07", "14 Larch Avenue", "Thornbury", "0113 496 0018"]


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3)).title()


def strangers(count):
    rng = random.Random(0)
    towns = [word(rng) for _ in range(5)]
    return [
        [
            *(word(rng), word(rng)),
            f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            f"{rng.randint(1, 99)} {word(rng)} Road",
            *(rng.choice(towns), f"0113 {rng.randint(10**6, 10**7 - 1)}"),
        ]
        for _ in range(count)
    ]


def table(*rows, others=30):
    return pd.DataFrame([*rows, *strangers(others)], columns=COLUMNS)


def changed(row, **new):
    return [new.get(name, cell) for name, cell in zip(COLUMNS, row, strict=True)]


def score(first, second):
    _, pairs = sts.dedupe(table(first, second), records=True, pairs_from=0)
    return pairs.set_index(["first", "second"])["similarity"][0, 1]


@pytest.mark.parametrize("others", [0, 30, 400])
@pytest.mark.parametrize(
    "new",
    [
        {"phone": "01134960081", "surname": "Moraeu"},
        {"phone": "", "born": "7 Feb 1984", "town": "N/A"},
        {"first_name": "Moreau", "surname": "Ines"},
        {"street": "2 Quay Street"},
    ],
)
def test_typos_and_gaps_hide_no_duplicate_and_strangers_stay(new, others):
    found = sts.dedupe(table(INES, changed(INES, **new), others=others), records=True)
    assert cells(found["duplicate_of"]) == [None, 0] + [None] * others


def test_a_blank_counts_neither_for_nor_against():
    moved = changed(INES, street="2 Quay Street", town="Ely", surname="Moraeu")
    agrees, blank, conflicts = (
        score(INES, changed(moved, phone=own)) for own in (INES[-1], "", "0161 222 7345")
    )
    assert agrees > blank > conflicts


def test_a_rare_agreement_counts_more_than_a_common_one():
    common = strangers(1)[0][4]
    other = changed(INES, street="2 Quay Street", phone="0161 222 7345")
    assert score(INES, other) > score(changed(INES, town=common), changed(other, town=common))


@pytest.mark.parametrize("kept", ["town", "first_name"])
def test_one_field_alone_makes_no_duplicate(kept):
    sparse = [cell if name == kept else "" for name, cell in zip(COLUMNS, INES, strict=True)]
    assert sts.dedupe(table(INES, sparse, others=400), records=True)["duplicate_of"].isna().all()


def test_a_record_with_gaps_does_not_join_two_that_conflict():
    other = changed(
        INES, born="1951-11-23", street="2 Quay Street", town="Ely", phone="0161 222 7345"
    )
    found = sts.dedupe(table([*INES[:2], "", "", "", ""], INES, other), records=True)
    assert found["duplicate_of"].notna().sum() == 1


def test_records_with_no_field_in_common_meet_through_a_whole_one():
    found = sts.dedupe(table(INES, [*INES[:3], "", "", ""], ["", "", "", *INES[3:]]), records=True)
    assert cells(found["duplicate_of"])[:3] == [None, 0, 0]


def test_two_members_of_a_household_are_doubtful_and_kept():
    spouse = changed(INES, first_name="Tobias", born="1979-10-21")
    found = sts.dedupe(table(INES, spouse), records=True)
    assert found["duplicate_of"].isna().all()
    assert found["similar_to"][1] == 0
    assert "first_name: Tobias / Ines" in found["differs"][1]


def test_a_column_in_which_duplicates_never_agree_is_discounted():
    rng, people = random.Random(1), strangers(60)
    rows = pd.DataFrame(people * 2, columns=COLUMNS).iloc[:, :3]
    rows["token"], rows["batch"] = ([word(rng) for _ in rows.index] for _ in range(2))
    found = sts.dedupe(rows, records=True)
    assert cells(found["duplicate_of"]) == [None] * 60 + [*range(60)]
    assert found.attrs["fields"]["token"]["weight"] < 0.02


def test_namesakes_do_not_discredit_the_date_of_birth():
    people = strangers(200)
    namesakes = [
        [*own[:2], other[2], "", *own[4:]] for own, other in zip(people, people[::-1], strict=True)
    ]
    found = sts.dedupe(pd.DataFrame(people + namesakes, columns=COLUMNS), records=True)
    assert found.attrs["fields"]["born"]["weight"] > 0.1


def test_the_ids_of_the_table_are_not_compared_and_the_order_of_rows_does_not_matter():
    rows = table(INES, changed(INES, surname="Moraeu"), others=150).rename_axis("row_id")
    found = sts.dedupe(rows.reset_index().sample(frac=1, random_state=0), records=True)
    assert list(found.attrs["fields"]) == COLUMNS
    assert sorted(found.index[found["cluster"].notna()]) == [0, 1]


def editions():
    """Reports that come out each year, so that only the year tells two of them apart."""
    rng = random.Random(2)
    titles = [" ".join(word(rng) for _ in range(4)) for _ in range(40)]
    rows = [(spelt, year) for own in titles for year in (1999, 2012) for spelt in (own, own[:-1])]
    return pd.DataFrame(rows, columns=["title", "year"]), np.arange(len(rows)) // 2


def test_decisions_teach_the_weight_of_a_field_for_the_other_rows():
    rows, entities = editions()
    assert pairwise_f1(ours(rows), entities) < 0.6
    answers = [(at, at + step, int(step == 1)) for at in range(0, 32, 4) for step in (1, 2)]
    taught = ours(rows.reset_index(), id="index", decisions=decided(*answers, by="id"))
    assert pairwise_f1(taught, entities) == 1


def test_the_questions_of_the_page_teach_it_too():
    assert pairwise_f1(after_decisions(*editions(), most=12), editions()[1]) == 1


def test_accepting_pairs_that_have_nothing_in_common_merges_no_others():
    rows = table(others=200).reset_index()
    answers = decided(*((at, at + 1, 1) for at in range(0, 40, 2)), by="id")
    found = sts.dedupe(rows, records=True, id="index", decisions=answers)
    assert found["duplicate_of"].notna().sum() == 20


def many_spellings():
    """Two groups of spellings of one record, each of which fills its members' candidates."""
    variants = [changed(INES, street=f"14 Larch Avenue {letter}") for letter in "abcdefghjklmnop"]
    return table(*variants, *(changed(own, phone="", born="") for own in variants), others=100)


def test_a_cluster_with_more_spellings_than_candidates_stays_whole():
    assert sts.dedupe(many_spellings(), records=True)["duplicate_of"].notna().sum() == 29


def test_a_chain_that_is_too_long_to_score_in_full_is_cut(monkeypatch):
    monkeypatch.setattr(clustering, "_LONGEST_CHAIN", 20)
    sizes = sts.dedupe(many_spellings(), records=True)["cluster"].value_counts()
    assert 10 <= sizes.max() <= 20


@pytest.mark.parametrize("rows", [[], [""], ["N/A", "-"], ["x"], ["%", "+"], ["😀", "😀 "]])
def test_lists_with_next_to_nothing_in_them(rows):
    assert len(sts.dedupe(rows, records=True)) == len(rows)
    assert len(sts.match(rows, ["x"], records=True)) == len(rows)
    assert len(sts.match(["x"], rows, records=True)) == 1


def test_a_record_gets_a_match_only_if_it_is_likely_the_same_thing():
    left = pd.DataFrame(
        [changed(INES, surname="Moraeu", phone=""), strangers(50)[-1]], columns=COLUMNS
    )
    right = table(INES)
    assert cells(sts.match(left, right, records=True)["match_index"]) == [0, None]
    assert cells(sts.dedupe(left, against=right, records=True)["duplicate_of"]) == [0, None]
    assert sts.match(left, right, records=True, threshold=0)["match_index"].notna().all()


def test_a_plain_match_of_several_columns_does_not_count_a_blank_against_a_row():
    left = pd.DataFrame({"name": ["Harbour Bakery"], "phone": ["0113 496 0018"]})
    right = pd.DataFrame({"name": ["Harbour Bakery"] * 2, "phone": ["0113 496 7745", ""]})
    found = sts.match(left, right, columns=["name", "phone"], model=MODEL, characters=1)
    assert found["match_index"].tolist() == [1]
    assert found.attrs["fields"]["phone"]["kind"] == "code"
    itself = sts.match(right, right, columns=["name", "phone"], model=MODEL)
    assert itself["similarity"].tolist() == [5, 5]


def test_a_plain_dedupe_says_when_its_rows_look_like_records(caplog):
    with caplog.at_level(logging.WARNING):
        sts.dedupe(["Why is it slow?", "It is slow."], model=MODEL)
        assert "records" not in caplog.text
        sts.dedupe(table(INES), columns=COLUMNS, model=MODEL)
    assert "give records=True" in caplog.text


@pytest.mark.real
@pytest.mark.parametrize(("read", "without", "taught"), [(cora, 0.80, 0.86), (febrl, 0.99, 0.99)])
def test_real_lists(read, without, taught):
    rows, entities = read()
    assert pairwise_f1(ours(rows), entities) >= without
    assert pairwise_f1(after_decisions(rows, entities), entities) >= taught

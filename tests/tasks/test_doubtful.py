"""`dedupe` removes only what is the same, and marks what is merely similar."""

from itertools import product

import pandas as pd
import pytest

import sts
from sts.errors import ConfigError
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

SHIPPED = "Parcel {} was sent from our store today"


def dedupe(rows, **settings):
    return sts.dedupe(rows, **{"model": measure_model(), "workers": 1} | settings)


def listed(column):
    return [None if pd.isna(cell) else cell for cell in column]


def test_a_similar_row_is_kept_and_says_what_differs():
    rows = pd.Series([*map(SHIPPED.format, (17, 71, 71)), f"{SHIPPED.format(17)} !"], list("wxyz"))
    found, pairs = dedupe(rows, pairs_from=4)
    assert listed(found["duplicate_of"]) == [None, None, "x", "w"]
    assert listed(found["similar_to"]) == [None, "w", None, None]
    assert listed(found["differs"]) == [None, "Parcel 71 / 17", None, None]
    assert found["similarity"]["x"] == measure_model().predict([rows[:2].tolist()])[0]
    verdicts = {(a, b): verdict for a, b, _, verdict, _ in pairs.itertuples(index=False)}
    assert verdicts == {
        ("w", "z"): "same",
        ("x", "y"): "same",
        ("w", "x"): "doubtful",
        ("x", "z"): "doubtful",
    }


def test_similar_rows_are_removed_only_on_request():
    rows = [SHIPPED.format(17), SHIPPED.format(71)]
    found = dedupe(rows, remove="similar")
    assert listed(found["duplicate_of"]) == [None, 0]
    assert list(found) == ["text", "cluster", "duplicate_of", "similarity"]
    assert listed(dedupe(rows, chains=True)["duplicate_of"]) == [None, None]
    with pytest.raises(ConfigError, match="same"):
        dedupe(rows, remove="all")


def test_texts_that_differ_in_an_id_all_stay_at_a_few_pairs_each():
    rows = [SHIPPED.format(100_000 + number) for number in range(600)]
    found = dedupe([*rows, rows[300].upper()], model="instant")
    assert listed(found["duplicate_of"]) == [None] * 600 + [300]
    assert found["similar_to"].notna().any()
    assert found.attrs["scored"] <= 601 * 10


def test_a_large_cluster_of_one_text_typed_in_many_ways_is_removed_whole():
    (text,) = unrelated(1)
    rows = [f"{text} {''.join(marks)}" for marks in product(".?!", repeat=4)]
    assert listed(dedupe(rows, neighbours=4)["duplicate_of"]) == [None] + [0] * 80


@pytest.mark.parametrize("remove", ["same", "similar"])
def test_a_word_in_another_column_is_no_repeat(remove):
    rows = pd.DataFrame({"born": ["Leeds", "", "Leeds"], "died": ["", "Leeds", None]})
    found = dedupe(rows, columns=["born", "died"], remove=remove)
    assert listed(found["duplicate_of"]) == [None, None, 0]


def test_a_long_shared_column_hides_no_other():
    (passage,) = unrelated(1, words=60)
    rows = pd.DataFrame({"passage": passage, "question": ["Who won?", "Who lost?", "who won"]})
    found = dedupe(rows, columns=["passage", "question"])
    assert listed(found["duplicate_of"]) == [None, None, 0]
    assert found["differs"][1] == "question: lost / won"


@pytest.mark.parametrize("remove", ["same", "similar"])
@pytest.mark.parametrize("text", ["N/A", "n.a.", "Unknown", "(none)", "-", "???", "[deleted]"])
def test_placeholders_are_nobodys_duplicates(text, remove):
    assert dedupe([text, text], remove=remove)["duplicate_of"].isna().all()
    assert dedupe([text], against=[text], remove=remove)["duplicate_of"].isna().all()
    records = pd.DataFrame({"a": [text] * 4, "b": ["", "", "Leeds", "Leeds"]})
    found = dedupe(records, columns=["a", "b"], remove=remove)
    assert listed(found["duplicate_of"]) == [None, None, None, 2]


def test_a_raised_digit_is_no_exact_repeat():
    assert dedupe(["Take 3² of them", "Take 32 of them"])["duplicate_of"].isna().all()


def test_against_other_rows_the_same_one_goes_before_a_closer_one():
    others = ["cats chase dogs all day long", "dogs chase cats all daylong"]
    found = dedupe(["dogs chase cats all day long", others[0][:-5]], against=others, threshold=3)
    assert listed(found["duplicate_of"]) == [1, None]
    assert listed(found["similar_to"]) == [None, 0]


def test_only_the_likely_pairs_of_documents_are_read_in_full():
    sentences = [f"{text.capitalize()}." for text in unrelated(120)]
    documents = [" ".join(sentences[start : start + 20]) for start in range(0, 120, 20)]
    documents.append(f"{documents[2]} One more sentence ends it.")
    found = dedupe(documents, model="basic")
    assert (found.attrs["scored"], listed(found["similar_to"])[-1]) == (1, 2)
    assert dedupe(documents[:3], model="basic", candidates="all").attrs["scored"] == 3

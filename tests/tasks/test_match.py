import pandas as pd
import pytest

import sts
from sts.errors import ConfigError, DataError
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

MODEL = measure_model()


def match(left, right, **settings):
    return sts.match(left, right, **{"model": MODEL, "workers": 1} | settings)


def partners(found):
    return [None if pd.isna(label) else label for label in found["match_index"]]


def test_each_left_row_comes_in_order_with_its_matches_or_none():
    left = pd.DataFrame(
        {"name": ["red kettle", None, "blue toaster"], "id": [1, 2, 3]}, list("abc")
    )
    right = pd.DataFrame(
        {"name": ["toaster blue", "red kettle xl", "kettle red"], "price": [5, 6, 7]}, [10, 20, 30]
    )
    found = match(left, right, top=2, threshold=3)
    assert list(found) == ["name", "id", "match_index", "similarity", "right_name", "price"]
    assert (found.index.tolist(), partners(found)) == (list("aabc"), [30, 20, None, 10])
    assert found["price"].fillna(0).tolist() == [7, 6, 0, 5]


def test_characters_see_codes_and_typos_that_the_model_does_not():
    left = ["camera DSC-W120/B", "refridgerator"]
    right = ["camera DSC-W150/B", "camera dscw120b black", "refrigerator", "radiator"]
    assert partners(match(left, right)) == [1, 2]
    alone = match(left, right, characters=0)
    assert partners(alone)[0] == 0
    assert alone["similarity"][0] == MODEL.predict([(left[0], right[0])])[0]


def test_equal_texts_get_the_top_of_the_scale():
    texts = unrelated(30)
    assert match(texts, texts, threshold=5)["similarity"].tolist() == [5.0] * 30


def test_an_assignment_gives_way_where_that_serves_both_rows():
    left, right = ["a b c d e f", "a b c d x"], ["a b c d", "c d e f y"]
    assert partners(match(left, right, characters=0)) == [0, 0]
    assert partners(match(left, right, characters=0, one_to_one=True)) == [1, 0]


def test_an_assignment_does_not_give_up_a_close_match_for_two_poor_ones():
    left, right = ["a b c d e", "a b c y z"], ["a b c d e", "c d e v w"]
    found = match(left, right, characters=0, one_to_one=True, threshold=2)
    assert partners(found) == [0, None]


def test_repeats_are_dealt_out_one_to_one():
    left, right = ["a b c"] * 700 + ["a b c d"] * 500, ["z", *["a b c"] * 1_000]
    found = match(left, right, one_to_one=True, threshold=2)
    assert sorted(filter(None, partners(found))) == list(range(1, 1_001))
    assert None not in partners(found)[:700]


def test_candidates_give_the_matches_of_scoring_all():
    right = unrelated(120)
    left = [text[:20] + text[21:] for text in right[::-2]]
    found, full = (match(left, right, candidates=way) for way in ("auto", "all"))
    assert partners(found) == list(range(119, 0, -2))
    assert found["similarity"].tolist() == full["similarity"].tolist()
    assert found.attrs["scored"] == 600


def test_several_columns_make_up_a_record():
    left = pd.DataFrame({"title": ["on graphs"], "year": [2001.0]})
    right = pd.DataFrame({"title": ["on graphs"] * 2, "year": ["1999", "2001"]})
    assert match(left, right, columns=["title", "year"])["similarity"].tolist() == [5]
    renamed = right.rename(columns={"title": "paper"})
    with pytest.raises(DataError, match="right_columns="):
        match(left, renamed, columns=["title", "year"])
    assert partners(match(left, renamed, columns=["title", "year"], right_columns=[1, 2])) == [1]


@pytest.mark.parametrize("one_to_one", [False, True])
@pytest.mark.parametrize(("left", "right"), [([], ["a"]), (["a"], []), (["a"], [""])])
def test_nothing_to_match_is_no_error(left, right, one_to_one):
    assert partners(match(left, right, one_to_one=one_to_one)) == [None] * len(left)


@pytest.mark.parametrize(
    "settings", [{"top": 0}, {"top": 2, "one_to_one": True}, {"characters": 2}, {"threshold": 9}]
)
def test_settings_are_checked(settings):
    with pytest.raises(ConfigError):
        match(["a"], ["b"], **settings)

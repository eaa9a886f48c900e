"""A frame's columns are chosen, read and ranked as a file's are."""

import pandas as pd
import pyarrow as pa
import pytest

import sts
from sts.errors import DataError


def removed(rows, **settings):
    return sts.dedupe(rows, model="basic", **settings)["duplicate_of"].notna().tolist()


def test_a_short_name_is_not_passed_over_for_a_long_category():
    rows = pd.DataFrame({"name": ["Lamp", "Rug"], "category": ["Home and living"] * 2})
    with pytest.raises(DataError, match=r"1 'name', 2 'category'\. Choose with columns="):
        removed(rows)
    assert removed(rows, columns="name") == [False, False]


@pytest.mark.parametrize("columns", [None, "messages"])
@pytest.mark.parametrize(
    "holder", [pd.DataFrame, pa.table, lambda rows: pa.table(rows).to_pandas()]
)
def test_chats_are_texts_and_come_back_unchanged(holder, columns):
    said = ["Is the shop open today?", "My lamp came broken.", "Is the shop open today?"]
    chats = [[{"role": "user", "content": each}] for each in said]
    found = sts.dedupe(holder({"id": [1, 2, 3], "messages": chats}), model="basic", columns=columns)
    assert found["duplicate_of"].notna().tolist() == [False, False, True]
    assert list(map(list, found["messages"])) == chats


@pytest.mark.parametrize("kind", ["int64", "uint64", "Int64", "object", "str"])
def test_the_higher_of_two_long_ids_is_kept(kind):
    ids = pd.Series([1_234_567_890_123_456_788, 1_234_567_890_123_456_789]).astype(kind)
    rows = pd.DataFrame({"id": ids, "text": ["Is the shop open today?"] * 2})
    assert removed(rows, keep="max:id") == [True, False]

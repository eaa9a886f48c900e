"""A data frame of Polars gives one of Polars, with every cell in its own type."""

import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
from polars.testing import assert_frame_equal

import sts
from tests.retrieval.models import measure_model

SETTINGS = {"columns": "text", "model": measure_model(), "workers": 1}
SENT = "Parcel {} was sent from our store today"
ROWS = pl.DataFrame(
    {
        "text": [SENT.format(17), SENT.format(71), SENT.format(17), None],
        "id": pl.Series([2**63 + 1, None, 3, 4], dtype=pl.UInt64),
        "size": pl.Series(["s", "m", None, "s"], dtype=pl.Enum(["s", "m", "l"])),
        "price": [Decimal("1.10"), None, Decimal("2.00"), None],
        "day": [datetime.date(2024, 2, 29), None, None, None],
        "tags": [["a"], [], None, ["b", None]],
    }
)


def test_dedupe():
    found, pairs = sts.dedupe(ROWS, pairs_from=4, **SETTINGS)
    assert_frame_equal(found[ROWS.columns], ROWS)
    assert found["duplicate_of"].to_list() == [None, None, 0, None]
    assert found["differs"].to_list() == [None, "Parcel 71 / 17", None, None]
    assert pairs["first", "second", "verdict"].rows() == [(0, 2, "same"), (0, 1, "doubtful")]


def test_match_keeps_the_right_cells_beside_a_row_without_a_match():
    found = sts.match(pl.Series("text", [SENT.format(71), "x"]), ROWS, threshold=4, **SETTINGS)
    assert found["match_index"].to_list() == [1, None]
    theirs = found.select("right_text", *ROWS.columns[1:]).rename({"right_text": "text"})
    assert_frame_equal(theirs, pl.concat([ROWS[1], ROWS.clear(1)]))


def test_the_left_rows_decide_the_library():
    texts = pd.DataFrame({"text": [SENT.format(17)]})
    assert sts.match(texts, ROWS, **SETTINGS)["id"].tolist() == [2**63 + 1]
    assert sts.match(ROWS, texts, **SETTINGS)["right_text"].to_list()[::3] == [
        SENT.format(17),
        None,
    ]


def test_search():
    found = sts.search(ROWS, [SENT.format(71)], top=1, **SETTINGS)
    assert_frame_equal(found[ROWS.columns], ROWS[1])
    assert found["rank", "query"].rows() == [(1, SENT.format(71))]

"""Numbers and dates are ranked exactly, or else the user is asked."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from sts.data.tables.ranks import exact_ranks
from sts.errors import DataError
from sts.tasks.rows.frames import FrameRows

LONG = 1_234_567_890_123_456_789


def ranks(cells, decimal=None):
    return exact_ranks(cells, lambda at: f"Row {at + 1}", decimal).tolist()


@pytest.mark.parametrize(
    "rising",
    [
        [LONG, LONG + 1, np.uint64(LONG + 2), str(LONG + 3), 10**40, 10**40 + 1],
        [Decimal("0.1"), Decimal("0.1000000000000000000000000000001"), "0.2", 0.25],
        ["800", "2,400", "1,000,000"],
        ["800", "2.400", "2.400,5"],
        ["800", "2 400", "1,25,000"],
        ["1,5", "2,400", "3"],
        ["1,200", "3,400"],
        ["−3", "40%", "0.5", "1e3"],
        ["no", "yes"],
        ["2024-05-01T09:00:00.000000001Z", "2024-05-01T09:00:00.00000001Z"],
        ["2024-05-01T10:00+02:00", "2024-05-01T09:00Z"],
        [pd.Timestamp("2024-05-01") + pd.Timedelta(step, "ns") for step in range(3)],
        [np.datetime64("2024-05-01T00:00:00.000000001") + step for step in range(3)],
    ],
    ids=str,
)
def test_the_order_is_exact(rising):
    assert ranks(rising[::-1]) == list(range(len(rising)))[::-1]


def test_equal_values_share_a_rank_and_blanks_have_none():
    found = FrameRows(pd.DataFrame({"n": ["2.0", None, 2, "n/a", pd.NA, 1]})).ranks("n")
    np.testing.assert_array_equal(found, [1, np.nan, 1, np.nan, np.nan, 0])


@pytest.mark.parametrize(("cell", "mark"), [("2,400", "."), ("2.400", ",")])
def test_a_mark_that_decides_the_order_is_asked_about(cell, mark):
    with pytest.raises(DataError, match=f"Row 2: '{cell}' may be .*2400.*--decimal"):
        ranks(["800", cell])
    assert ranks(["800", cell], mark) == [0, 1]
    assert ranks(["800", cell], cell[1]) == [1, 0]


@pytest.mark.parametrize(
    "cells",
    [
        ["7", "many"],
        ["7", "2024-05-01"],
        ["1,5", "2.5"],
        ["7", "1.2.3"],
        ["2024-05-01T09:00", "2024-05-01T09:30+01:00"],
    ],
)
def test_a_cell_of_another_kind_is_refused(cells):
    with pytest.raises(DataError, match=r"Row 2: .* cannot be ranked"):
        ranks(cells)

"""Rows are duplicates or matches only if the fields that the user names are equal or near."""

import numpy as np
import pandas as pd
import pytest

import sts
from sts.errors import ConfigError, DataError
from sts.retrieval import neighbours
from sts.retrieval.conditions import Conditions
from sts.retrieval.neighbours import NeighbourSearch
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated
from tests.tasks.test_decisions import KETTLES, cells, decided

SETTINGS = {"model": measure_model(), "workers": 1, "columns": "text"}


def originals(values, texts=None, **more):
    rows = pd.DataFrame({"text": texts or KETTLES[0], "own": values})
    return cells(sts.dedupe(rows, **SETTINGS | more)["duplicate_of"])


@pytest.mark.parametrize("more", [{}, {"chains": True}, {"records": True}])
def test_even_exact_repeats_stay_apart_if_the_field_differs(more):
    assert originals([2021, 2022, 2021], equal="own", **more) == [None, None, 0]


@pytest.mark.parametrize(
    ("values", "are_equal"),
    [
        (["2021", 2021.0], True),
        (["10.00", "10"], True),
        (["North  Sea", "north sea"], True),
        ([pd.Timestamp("2024-03-01"), "2024-03-01"], True),
        (["1.10", "1.1"], False),
        (["007", "7"], False),
        ([2**53, 2**53 + 1], False),
    ],
)
def test_what_counts_as_equal(values, are_equal):
    assert originals(values, equal=["own"]) == [None, 0 if are_equal else None]


def test_a_blank_fits_any_value_but_does_not_join_two():
    assert originals([None, 2021, 2022], KETTLES, equal="own") == [None, 0, None]


@pytest.mark.parametrize(
    ("values", "near"),
    [
        (["$100.00", "$95.00", "$89.00"], "own:5%"),
        (["1.100,50", "1.101,5", "1.103"], ["own:1"]),
        ([1.0, 1.1, 1.21], {"own": 0.1}),
        ([-100, -96, 100], {"own": "5%"}),
        (["2024-02-28", "2024-03-01", "2024-03-04"], "own:2"),
    ],
)
def test_a_tolerance_is_a_share_an_amount_or_days(values, near):
    assert originals(values, near=near) == [None, 0, None]


@pytest.mark.parametrize(
    ("values", "near", "error", "message"),
    [
        ([1, 2], "own", ConfigError, "such as price:5%"),
        ([1, 2], "own:-1", ConfigError, "such as price:5%"),
        ([1, 2], "price:1", DataError, "no column 'price'"),
        (["1", "about 2"], "own:1", DataError, "Row 2 of the column own: 'about 2'"),
        (["1,250", "900"], "own:1", DataError, "may be 1250 or 1.25"),
        (["$5", "€5"], "own:1", DataError, r"Row 2 .* € is not comparable with \$"),
    ],
)
def test_a_doubtful_tolerance_or_value_is_refused(values, near, error, message):
    with pytest.raises(error, match=message):
        originals(values, near=near)


def test_a_decision_overrules_a_condition():
    decisions = decided((*KETTLES[:2], 1))
    assert originals([1, 2], KETTLES[:2], equal="own", decisions=decisions) == [None, 0]


def test_rows_that_are_ruled_out_do_not_crowd_out_the_candidates():
    texts = [KETTLES[0]] * 150 + [KETTLES[1]] * 150
    assert originals([*range(150)] * 2, texts, equal="own") == [None] * 150 + [*range(150)]
    left = pd.DataFrame({"text": ["steel kettle", *unrelated(60)], "price": 30})
    lids = [f"steel kettle lid {number}" for number in range(100)]
    right = pd.DataFrame({"text": [*lids, "a cordless kettle"], "price": [3] * 100 + [29.9]})
    assert sts.match(left, right, near="price:5%", **SETTINGS)["match_index"][0] == 100


def test_a_search_in_blocks_finds_what_a_search_of_everything_does(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(300, 8))
    values = np.column_stack([rng.integers(3, size=300), rng.uniform(1, 9, 300)])
    values[rng.random(values.shape) < 0.1] = np.nan
    own = Conditions(values, np.nan_to_num(values) * [0, 0.1])
    search = NeighbourSearch(vectors, vectors, 5, conditions=(own, own))
    whole = next(search.blocks())
    monkeypatch.setattr(neighbours, "BLOCK", 20)
    in_blocks = search.within_conditions()
    assert in_blocks[["first", "second"]].tolist() == whole[["first", "second"]].tolist()
    assert own[whole["first"]].allow(own[whole["second"]]).all()

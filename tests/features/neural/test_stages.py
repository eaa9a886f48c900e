"""Which adapter scores which training pair."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts.errors import DataError
from sts.features.neural.stages import UNLEARNED, plan_stages
from tests.properties import seeded

rows = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), max_size=40)


@seeded(0.5)
@given(rows=rows, folds=st.integers(2, 3))
def test_every_row_is_scored_once_by_an_adapter_that_never_met_its_group(rows, folds):
    real = [(0, 0), (0, 1), (0, 2), *rows]
    rewrites = [(UNLEARNED, group) for _, group in real[::2]]
    stage_of, groups = np.array([*real, *rewrites]).T
    plan = plan_stages(stage_of, groups, folds, seed=0)
    assert sorted(row for each in plan for row in each.scored) == list(range(len(groups)))
    for learned, scored in plan:
        met = np.concatenate(learned)
        assert not set(groups[met]) & set(groups[scored])
        assert UNLEARNED not in stage_of[met]


def test_too_few_groups_for_the_folds_are_named():
    with pytest.raises(DataError, match=r"3 folds .* has 2"):
        plan_stages(np.zeros(4, dtype=int), np.array([0, 0, 1, 1]), 3, seed=0)

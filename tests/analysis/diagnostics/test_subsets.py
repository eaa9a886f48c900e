from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from sts.analysis.diagnostics.subsets import (
    SetSubsets,
    Subset,
    SubsetAnalysis,
    shapley_values,
    subset_analysis,
)
from sts.analysis.report import build_report
from sts.config import load_spec
from sts.errors import ConfigError
from sts.learners import SupportVectorRegressor
from sts.runner import run

TWO_PHASE = ["features.groups=[rouge]", "learner=two_phase", "workers=1"]


def test_shapley_values_are_the_mean_gain_over_all_orders():
    subsets = list(product([False, True], repeat=4))
    worth = dict(zip(subsets, [0.0, *np.random.default_rng(0).uniform(-1, 1, 15)], strict=True))
    gains = np.zeros(4)
    for order in permutations(range(4)):
        present = [False] * 4
        for player in order:
            before = worth[tuple(present)]
            present[player] = True
            gains[player] += (worth[tuple(present)] - before) / 24
    values = np.array([worth[subset] for subset in subsets[1:]])
    assert shapley_values(np.array(subsets[1:]), values) == pytest.approx(gains)


@pytest.mark.parametrize("protocol", ["pooled", "per_set"])
def test_subsets_score_as_single_svrs_do_and_shapley_values_add_up(protocol):
    spec = load_spec([*TWO_PHASE, f"data.protocol={protocol}"])
    found = subset_analysis(run(spec))

    def single_svr(columns):
        own = replace(spec, features=spec.features.only(columns), learner=SupportVectorRegressor())
        return run(own).metrics.values

    full = single_svr(found.players)
    assert found.trained == found.possible == 15
    assert found.mean_shapley().sum() == pytest.approx(full["pearson/weighted_mean"], abs=0.01)
    for each in found.sets:
        scores = dict(each.ranked)
        assert each.shapley.sum() == pytest.approx(scores[found.players])
        assert list(scores.values()) == sorted(scores.values(), reverse=True)
        best = each.ranked[0]
        expected = single_svr(best.members)[f"pearson/{each.dataset}"]
        assert best.pearson == pytest.approx(expected, abs=0.01)


def test_groups_are_the_players_where_subsets_are_of_groups():
    grouped = [*TWO_PHASE[1:], "features.groups=[string,rouge]", "learner.subsets_of=groups"]
    found = subset_analysis(run(load_spec(grouped)))
    assert found.players == ("string", "rouge")
    assert found.mean_shapley().shape == (2,)


def test_a_run_with_only_some_subsets_says_so():
    record = run(load_spec([*TWO_PHASE, "learner.max_subset_size=2"]))
    assert subset_analysis(record).mean_shapley() is None
    report = build_report([record], triples=())
    assert "Only 10 of the 15 subsets were trained" in report.html()
    assert not any(name.startswith("shapley") for name in report.tables())


def test_appearances_are_counted_by_rank_and_by_length():
    def ranking(is_short, *subsets):
        return SetSubsets("set", 9, is_short, tuple(Subset(tuple(s), 0.5) for s in subsets), None)

    found = SubsetAnalysis(
        ("a", "b"), 3, (ranking(True, "a", "ab", "b"), ranking(False, "ab", "b"))
    )
    assert found.appearances(1) == ([2, 1], 2)
    assert found.appearances(2) == ([3, 3], 4)
    assert found.appearances(2, short=False) == ([1, 2], 2)


def test_another_learner_is_refused():
    with pytest.raises(ConfigError, match="learner=two_phase"):
        subset_analysis(run(load_spec(["features=baseline"])))

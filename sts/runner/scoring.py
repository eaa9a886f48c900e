"""Makes the record of a fixed system, which only scores pairs, on one task of a benchmark."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sts.arrays import Floats
from sts.data.pairs import PairSet
from sts.data.sets import DATA_SETS, usual_measure
from sts.endpoints.usage import counting_usage
from sts.errors import DataError
from sts.evaluation.decisions import decision_threshold
from sts.evaluation.metrics import evaluate
from sts.evaluation.scored_set import prediction_table, scored_sets
from sts.runner.execute import set_summary
from sts.runner.exposure import Exposure
from sts.runner.leaks import count_leaks
from sts.runner.protocol import name_sets
from sts.runner.provenance import code_version
from sts.runner.record import RunRecord, is_official
from sts.runner.suite import Task

SECONDS, UNSCORED = "seconds/scoring", "unscored"

Scorer = Callable[[Task, Sequence[PairSet]], list[Floats]]
"""A scorer returns an array of scores for each of these sets of a task, with NaN for none."""


def score_task(
    score: Scorer,
    task: Task,
    config: Mapping[str, Any],
    resources: Mapping[str, str],
    exposure: Exposure,
) -> RunRecord:
    """Score a task's test pairs, and return a record that has no features and no model."""
    trained_on = exposure.pair_sets(task)
    started = time.perf_counter()
    with counting_usage() as usage:
        every_score = score(task, task.test)
        seconds = time.perf_counter() - started
        test, scores = _scored_part(name_sets(task.test), every_score)
        threshold = _threshold(score, task, np.concatenate(scores))

    predictions = pd.concat(map(prediction_table, test, test.values(), scores), ignore_index=True)
    yes_no = [name for name, each in test.items() if each.is_yes_no]
    sets = scored_sets(predictions, {} if threshold is None else dict.fromkeys(yes_no, threshold))
    usual = usual_measure(each.source for each in task.test)
    metrics = evaluate(sets, task.seed, [each.scale for each in test.values()], usual)
    metrics.add(SECONDS, seconds)
    metrics.values.update(usage)
    if unscored := sum(map(len, task.test)) - len(predictions):
        metrics.add(UNSCORED, unscored)
    # One seen pair is a large share of a small sample, so the whole set must be affected too.
    sources = [*(each.source for each in trained_on), *exposure.sets.keys() & DATA_SETS.keys()]
    suspects = (each for each in task.whole_test if not is_official(each.source, sources))
    affected = count_leaks(suspects, trained_on)
    if leaks := count_leaks((s for s in test.values() if s.source in affected), trained_on):
        metrics.add("contaminated", 1.0)
    return RunRecord(
        name=config["name"],
        config=config,
        code_version=code_version(),
        resources=resources,
        published=None,
        train_sets=(),
        test_sets=tuple(map(set_summary, test, test.values())),
        leaks=leaks,
        unchecked=exposure.unavailable,
        metrics=metrics,
        column_groups={},
        predictions=predictions,
        test_features=None,
        out_of_fold=None,
        models={},
    )


def _scored_part(
    sets: Mapping[str, PairSet], scores: Sequence[Floats]
) -> tuple[dict[str, PairSet], list[Floats]]:
    """Return the sets and their scores without the pairs that have none."""
    kept_sets, kept_scores = {}, []
    for (name, pair_set), own in zip(sets.items(), scores, strict=True):
        # The candidates of a ranking task's item share a row, and cannot be ranked with a gap.
        is_kept = ~np.isin(pair_set.rows, pair_set.rows[np.isnan(own)])
        if is_kept.any():
            kept_sets[name] = pair_set.select(is_kept)
            kept_scores.append(own[is_kept])
    if not kept_sets:
        raise DataError("It left every pair unscored.")
    return kept_sets, kept_scores


def _threshold(score: Scorer, task: Task, test_scores: Floats) -> float | None:
    """Choose on training pairs the score from which the answer is yes, unless it is given."""
    if np.isin(test_scores, (0, 1)).all():
        return 0.5
    if not (sets := task.threshold_sets):
        return None
    is_yes = np.concatenate([each.gold for each in sets]) == 1
    scores = np.concatenate(score(task, sets))
    has_score = ~np.isnan(scores)
    return decision_threshold(is_yes[has_score], scores[has_score]) if has_score.any() else None

"""Makes the record of a fixed system, which only scores pairs, on one task of a benchmark."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sts.arrays import Floats
from sts.data.pairs import PairSet
from sts.data.sets import DATA_SETS, usual_measure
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

SECONDS = "seconds/scoring"

Scorer = Callable[[Task, Sequence[PairSet]], list[Floats]]
"""A scorer returns an array of scores for each of these sets of a task."""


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
    scores = score(task, task.test)
    seconds = time.perf_counter() - started

    test = name_sets(task.test)
    predictions = pd.concat(map(prediction_table, test, task.test, scores), ignore_index=True)
    threshold = _threshold(score, task, np.concatenate(scores))
    yes_no = [name for name, each in test.items() if each.is_yes_no]
    sets = scored_sets(predictions, {} if threshold is None else dict.fromkeys(yes_no, threshold))
    usual = usual_measure(each.source for each in task.test)
    metrics = evaluate(sets, task.seed, [each.scale for each in task.test], usual)
    metrics.add(SECONDS, seconds)
    # One seen pair is a large share of a small sample, so the whole set must be affected too.
    sources = [*(each.source for each in trained_on), *exposure.sets.keys() & DATA_SETS.keys()]
    suspects = (each for each in task.whole_test if not is_official(each.source, sources))
    affected = count_leaks(suspects, trained_on)
    if leaks := count_leaks((each for each in task.test if each.source in affected), trained_on):
        metrics.add("contaminated", 1.0)
    return RunRecord(
        name=config["name"],
        config=config,
        code_version=code_version(),
        resources=resources,
        published=None,
        train_sets=(),
        test_sets=tuple(map(set_summary, test, task.test)),
        leaks=leaks,
        unchecked=exposure.unavailable,
        metrics=metrics,
        column_groups={},
        predictions=predictions,
        test_features=None,
        out_of_fold=None,
        models={},
    )


def _threshold(score: Scorer, task: Task, test_scores: Floats) -> float | None:
    """Choose on training pairs the score from which the answer is yes, unless it is given."""
    if np.isin(test_scores, (0, 1)).all():
        return 0.5
    if not (sets := task.threshold_sets):
        return None
    is_yes = np.concatenate([each.gold for each in sets]) == 1
    return decision_threshold(is_yes, np.concatenate(score(task, sets)))

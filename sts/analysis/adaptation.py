"""A run that carries a trained model over to new labels, and how the two compare on them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.frozen import FrozenEstimator

from sts.arrays import Floats, Ints, Mask
from sts.data.pairs import UNIT_SCALE, Pair, PairSet
from sts.evaluation.decisions import accuracy, f1, most_accurate_threshold
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.scored_set import ScoredSet, numbered
from sts.features.extraction import Extractor
from sts.features.feature_set import Extracted, FeatureSet
from sts.features.group import FeatureGroup
from sts.learners import AdaptedRegressor, PassThroughRegressor
from sts.learners.folds import fold_ids
from sts.model.model import Model
from sts.runner import RunRecord, RunSpec
from sts.runner.fitting import fold_groups


@dataclass(frozen=True)
class Performance:
    pearson: Estimate
    """The mean over the folds. Each fold's model draws its own line to the labels' scale, and the
    differences between those lines would lower a pooled r, though they reorder no model's pairs."""
    mean_error: float
    accuracy: float | None
    f1: float | None


@dataclass(frozen=True)
class _RememberingFeatures(FeatureSet):
    """Keeps what it extracts in memory: the comparison needs it again, and no cache is used."""

    extracted: dict[tuple[Pair, ...], Extracted] = field(default_factory=dict)

    def extract(self, pairs: Sequence[Pair], extractor: Extractor) -> Extracted:
        key = tuple(pairs)
        if key not in self.extracted:
            self.extracted[key] = super().extract(pairs, extractor)
        return self.extracted[key]


def adaptation_spec(
    start: Model, pairs: PairSet, *, start_name: str, folds: int, seed: int = 0, workers: int = -1
) -> RunSpec:
    groups = {name: _frozen(group) for name, group in start.features.groups.items()}
    is_raw = isinstance(start.learner, PassThroughRegressor)
    learner = AdaptedRegressor(
        FrozenEstimator(start.learner), UNIT_SCALE if is_raw else start.scale
    )
    name = f"train-{pairs.name}"
    return RunSpec(
        name=name,
        train=(pairs.scored(),),
        test=(),
        features=_RememberingFeatures(
            groups, start.features.dropped_columns, start.features.layers
        ),
        learner=learner,
        evaluate="both",
        folds=folds,
        seed=seed,
        workers=workers,
        cache=False,
        # The model is sound either way. The record marks the figures that are not.
        allow_leak=True,
        max_characters=start.max_characters,
        config={
            "name": name,
            "start": start_name,
            "evaluate": "both",
            "folds": folds,
            "seed": seed,
            "data": {"train": [pairs.source], "scale": list(pairs.scale)},
            "features": {"groups": list(groups), "drop": sorted(start.features.dropped_columns)},
            "learner": {"_target_": "sts.learners.AdaptedRegressor"},
        },
    )


def compare_with_start(
    start: Model, spec: RunSpec, record: RunRecord
) -> tuple[Performance, Performance]:
    """Of the adapted model out of fold, and of the model that it started from on the same pairs."""
    assert record.out_of_fold is not None
    (pairs,) = spec.train
    extracted = spec.features.extract(pairs.pairs, Extractor(spec.workers, cache=False))
    unadapted = start.score_table(pairs.pairs, spec.features.table(extracted))
    folds = fold_ids(fold_groups(spec.train), spec.folds, spec.seed)
    return (
        _performance(pairs, record.out_of_fold["prediction"].to_numpy(), folds, spec.seed),
        _performance(pairs, start.scale.convert(unadapted, to=pairs.scale), folds, spec.seed),
    )


def _frozen(group: FeatureGroup) -> FeatureGroup:
    """A group that learned must not learn again, or the old learner would misread its columns."""
    frozen = copy(group)
    frozen.learns = False  # type: ignore[misc]
    return frozen


def _performance(pairs: PairSet, scores: Floats, folds: Ints, seed: int) -> Performance:
    repeats = fold_groups([replace(pairs, groups=None)])
    members = {f"fold {fold + 1}": folds == fold for fold in np.unique(folds)}
    sets = [
        ScoredSet(name, pairs.gold[rows], scores[rows], numbered(repeats[rows].tolist()))
        for name, rows in members.items()
    ]
    pearson = estimates(sets, seed)[WEIGHTED_MEAN]
    mean_error = float(np.abs(scores - pairs.gold).mean())
    if not pairs.is_yes_no:
        return Performance(pearson, mean_error, None, None)
    is_yes = pairs.gold == pairs.scale.high
    said_yes = held_out_decisions(is_yes, scores, folds)
    return Performance(pearson, mean_error, accuracy(is_yes, said_yes), f1(is_yes, said_yes))


def held_out_decisions(is_yes: Mask, scores: Floats, folds: Ints) -> Mask:
    """Each fold is cut at the threshold that is best for the other folds."""
    thresholds = [
        most_accurate_threshold(is_yes[folds != fold], scores[folds != fold])
        for fold in range(folds.max() + 1)
    ]
    return scores >= np.take(thresholds, folds)

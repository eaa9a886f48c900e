"""A run's sets under their names, with their features, extracted once for all models and folds."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Ints
from sts.data.pairs import SEMEVAL_SCALE, PairSet, Scale
from sts.errors import ConfigError, DataError
from sts.features.feature_set import Extracted
from sts.learners import PassThroughRegressor
from sts.runner.augmentation import Rewrite, rewrite_set
from sts.runner.fitting import TrainingRows, fold_groups
from sts.runner.protocol import Assignment, assign, name_sets
from sts.runner.spec import RunSpec

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunData:
    train: dict[str, PairSet]
    """Scored pairs only."""
    test: dict[str, PairSet]
    """Empty under `evaluate=cv`."""
    assignments: list[Assignment]
    scale: Scale
    """The models' scale: that of the first training set."""
    extracted: Extracted
    train_rows: dict[str, Ints]
    test_features: dict[str, Extracted]
    rewrites: dict[str, list[Rewrite]]
    """By training set. `rewrite_rows` has their rows in `extracted`."""
    rewrite_rows: dict[str, Ints]

    @classmethod
    def prepare(cls, spec: RunSpec) -> Self:
        _check_early(spec)
        test = name_sets(spec.test)
        train = name_sets([pair_set.scored() for pair_set in spec.train if _needs_training(spec)])
        assignments = assign(train, test, spec.protocol)
        if spec.evaluate == "cv":
            test = {}

        rewrites = {name: rewrite_set(each, spec.augment) for name, each in train.items()}
        sets = [*train.values(), *test.values()]
        parts = [each.pairs for each in sets]
        parts += [tuple(rewrite.pair for rewrite in made) for made in rewrites.values()]
        pairs = [pair for part in parts for pair in part]
        extracted = spec.extract(pairs)
        rows = iter(np.split(np.arange(len(pairs)), np.cumsum([len(part) for part in parts])))
        return cls(
            train=train,
            test=test,
            assignments=assignments,
            scale=sets[0].scale,
            extracted=extracted,
            train_rows={name: next(rows) for name in train},
            test_features={name: extracted.take(next(rows)) for name in test},
            rewrites=rewrites,
            rewrite_rows={name: next(rows) for name in train},
        )

    @property
    def learns_yes_no(self) -> bool:
        return bool(self.train) and all(pair_set.is_yes_no for pair_set in self.train.values())

    def assignment_for(self, test_name: str) -> Assignment:
        return next(each for each in self.assignments if test_name in each.test)

    def training_rows(self, assignment: Assignment) -> TrainingRows:
        sets = [self.train[name] for name in assignment.train]
        rows = np.array([row for name in assignment.train for row in self.train_rows[name]], int)
        gold = [pair_set.scale.convert(pair_set.gold, to=self.scale) for pair_set in sets]
        groups = fold_groups(sets)
        return TrainingRows(
            self.extracted.take(rows),
            np.concatenate([[], *gold]),
            self.scale,
            groups,
            self._rewritten_rows(assignment, groups),
        )

    def _rewritten_rows(self, assignment: Assignment, groups: Ints) -> TrainingRows | None:
        origins, scores, start = [], [], 0
        for name in assignment.train:
            origins += [start + rewrite.origin for rewrite in self.rewrites[name]]
            scores += [rewrite.score for rewrite in self.rewrites[name]]
            start += len(self.train[name])
        if not origins:
            return None
        rows = np.concatenate([self.rewrite_rows[name] for name in assignment.train])
        gold = SEMEVAL_SCALE.convert(np.array(scores), to=self.scale)
        return TrainingRows(self.extracted.take(rows), gold, self.scale, groups[origins])


def _needs_training(spec: RunSpec) -> bool:
    """False for one feature as it is, whose training pairs then need no features."""
    return (
        not isinstance(spec.learner, PassThroughRegressor)
        or spec.features.learns
        or spec.cross_validates
        or any(pair_set.is_yes_no for pair_set in spec.train)
    )


def _check_early(spec: RunSpec) -> None:
    """Say now what would otherwise be found only after the features are extracted."""
    if _needs_training(spec) and not spec.train:
        raise ConfigError("This run needs training pairs: set data.train=[...].")
    for pair_set in spec.train:
        if np.isnan(pair_set.gold).all():
            raise DataError(f"{pair_set.source} has no scored pair to learn from.")
    if len({pair_set.scale for pair_set in (*spec.train, *spec.test)}) > 1:
        scales = ", ".join(f"{each.source} {each.scale}" for each in (*spec.train, *spec.test))
        log.warning("Scores are converted between scales (data.scale sets a file's): %s.", scales)
    if hasattr(spec.learner, "check_columns"):
        spec.learner.check_columns(len(spec.features.columns), spec.features.column_groups)

"""Names a run's sets and extracts their features, once for all models and folds."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Ints
from sts.data.pairs import SEMEVAL_SCALE, PairSet, Scale
from sts.data.sets import DATA_SETS
from sts.errors import ConfigError, DataError
from sts.evaluation.scored_set import numbered
from sts.features.feature_set import Extracted
from sts.learners import PassThroughRegressor
from sts.learners.folds import fold_ids
from sts.runner.augmentation import Rewrite, rewrite_set
from sts.runner.fitting import TrainingRows, fold_groups
from sts.runner.protocol import Assignment, assign, name_sets
from sts.runner.spec import RunSpec

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunData:
    """Holds a run's sets by name, with their features.

    Attributes:
        train: The scored pairs of each training set.
        test: The test sets; none under `evaluate=cv`.
        assignments: The sets of each model.
        scale: The models' scale, which is that of the first training set.
        extracted: The features of all pairs.
        train_rows: The rows of each training set in `extracted`.
        test_features: The features of each test set.
        rewrites: The pairs that were made by rule from each training set.
        rewrite_rows: Their rows in `extracted`.
    """

    train: dict[str, PairSet]
    test: dict[str, PairSet]
    assignments: list[Assignment]
    scale: Scale
    extracted: Extracted
    train_rows: dict[str, Ints]
    test_features: dict[str, Extracted]
    rewrites: dict[str, list[Rewrite]]
    rewrite_rows: dict[str, Ints]

    @classmethod
    def prepare(cls, spec: RunSpec) -> Self:
        """Check the spec's data, and extract the features of every pair that it needs."""
        train, test, assignments = arrange_sets(spec)
        _warn_of_scales((*spec.train, *spec.test))
        shares = spec.augment, spec.augment_symbols
        rewrites = {name: rewrite_set(each, *shares) for name, each in train.items()}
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
        """Return all that one model learns from, with the gold scores on the models' scale."""
        sets = [self.train[name] for name in assignment.train]
        rows = np.array([row for name in assignment.train for row in self.train_rows[name]], int)
        gold = [pair_set.scale.convert(pair_set.gold, to=self.scale) for pair_set in sets]
        groups = fold_groups(sets)
        return TrainingRows(
            self.extracted.take(rows),
            np.concatenate([[], *gold]),
            self.scale,
            groups,
            numbered(name for each in sets for name in [_collection(each)] * len(each)),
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
        by_rule = np.full(len(rows), -1)
        return TrainingRows(self.extracted.take(rows), gold, self.scale, groups[origins], by_rule)


def _collection(pair_set: PairSet) -> str:
    declared = DATA_SETS.get(pair_set.source)
    return declared.collection if declared else pair_set.source


def _warn_of_scales(sets: Sequence[PairSet]) -> None:
    if len({each.scale for each in sets}) > 1:
        scales = ", ".join(f"{each.source} {each.scale}" for each in sets)
        log.warning("Scores are converted between scales (data.scale sets a file's): %s.", scales)


def _needs_training(spec: RunSpec) -> bool:
    """Tell whether the training pairs are used, which they are not by one feature as it is."""
    return (
        not isinstance(spec.learner, PassThroughRegressor)
        or spec.features.learns
        or spec.cross_validates
        or any(pair_set.is_yes_no for pair_set in spec.train)
    )


def arrange_sets(spec: RunSpec) -> tuple[dict[str, PairSet], dict[str, PairSet], list[Assignment]]:
    """Return the training and test sets by name, and the models that they are assigned to.

    This raises what would otherwise be found only after the features are extracted.
    """
    if _needs_training(spec) and not spec.train:
        raise ConfigError("This run needs training pairs: set data.train=[...].")
    for pair_set in spec.train:
        if np.isnan(pair_set.gold).all():
            raise DataError(f"{pair_set.source} has no scored pair to learn from.")
    if hasattr(spec.learner, "check_columns"):
        spec.learner.check_columns(len(spec.features.columns), spec.features.column_groups)
    train = name_sets([pair_set.scored() for pair_set in spec.train if _needs_training(spec)])
    test = name_sets(spec.test)
    assignments = assign(train, test, spec.protocol)
    for each in assignments if spec.cross_validates else ():
        fold_ids(fold_groups([train[name] for name in each.train]), spec.folds, spec.seed)
    return train, {} if spec.evaluate == "cv" else test, assignments

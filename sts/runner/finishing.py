"""Trains a model for others to use: small, and with intervals for kinds of text it has not seen.

The ready models and those of `sts build` are made in this way.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from sts.arrays import Floats, Ints
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.data.pairs import PairSet, Scale
from sts.evaluation.scored_set import numbered
from sts.features.feature_set import Extracted, FeatureSet
from sts.learners.state import export_learner, restore_learner
from sts.learners.svr.kernel import Expansion, rbf
from sts.model.calibration import Calibration
from sts.model.model import Model
from sts.progress import track
from sts.runner.execute import run
from sts.runner.protocol import POOLED
from sts.runner.spec import RunSpec

log = logging.getLogger(__name__)

TRAIN = ("sts2012-train", "sts2012", "sts2013", "sts2014", "sts2015")
TEST = ("sts2016", "sts2017")
MOST_SUPPORT_VECTORS = 2_000

# A model that has seen one corpus of a genre errs less on the others than on a new genre.
_GENRES = {
    **dict.fromkeys(("MSRvid", "images"), "captions"),
    **dict.fromkeys(("SMTeuroparl", "SMTnews"), "translations"),
    **dict.fromkeys(("OnWN", "FNWN"), "glosses"),
    **dict.fromkeys(("MSRpar", "deft-news"), "news"),
    **dict.fromkeys(("headlines", "tweet-news"), "headlines"),
    **dict.fromkeys(("deft-forum", "answers-forums", "belief"), "forums"),
}
_FOLDS = 5


class TrainingTable(NamedTuple):
    """Holds what a learner was fitted to: the training sets' rows in order, then any further."""

    values: Floats
    gold: Floats
    fold_groups: Ints


@dataclass(frozen=True)
class RecordingFeatures(FeatureSet):
    """Keeps each table that it makes for a learner, as a group may take an hour to fit again."""

    tables: list[TrainingTable] = field(default_factory=list)

    def fit_table(
        self, extracted: Extracted, gold: Floats, fold_groups: Ints, **offered: Any
    ) -> tuple[Self, Floats]:
        fitted, values = super().fit_table(extracted, gold, fold_groups, **offered)
        self.tables.append(TrainingTable(values, gold, fold_groups))
        return fitted, values


def finished_model(spec: RunSpec) -> Model:
    """Run a spec that has test sets, and return its model, calibrated and thinned."""
    features = RecordingFeatures.like(spec.features)
    # The pairs that an encoder has seen are left out of the card's figures.
    full = run(replace(spec, features=features, allow_leak=True)).models[POOLED]
    (table,) = features.tables
    model = calibrated(full, [each.scored() for each in spec.train], table)
    learner = restore_learner(_thinned(export_learner(full.learner)))
    moved = np.abs(learner.predict(table.values) - full.learner.predict(table.values))
    log.info("Thinning moved a score by %.3f on average, %.3f at most.", moved.mean(), moved.max())
    return replace(model, learner=learner)


def unseen_pairs(test: Iterable[PairSet], trained_on: Iterable[str]) -> list[PairSet]:
    """Return the test sets with only the scored pairs that none of the named sets holds."""
    seen = {pair_key(pair) for each in load_sets(sorted(trained_on)) for pair in each.pairs}
    scored = [each.scored() for each in test]
    unseen = (s.select(np.array([pair_key(pair) not in seen for pair in s.pairs])) for s in scored)
    return list(filter(len, unseen))


def calibrated(model: Model, train: Sequence[PairSet], table: TrainingTable) -> Model:
    """Return the model with intervals from its learner's errors on each genre, left out whole."""
    pairs = [pair for each in train for pair in each.pairs]
    # Labels on another scale are learned from, but a distance means something else there.
    corpora = np.array([s.name if s.scale == model.scale else "" for s in train for _ in s.pairs])
    genres = np.array([_GENRES.get(name, name) for name in corpora])
    if len(set(genres)) == 1:  # One set has nothing to leave out but folds.
        genres = np.char.add("fold ", (table.fold_groups[: len(pairs)] % _FOLDS).astype(str))
    names = sorted(set(genres) - {""})
    scores = np.full(len(pairs), np.nan)
    for genre in track(names, "Leaving out each genre", len(names)):
        rows = np.flatnonzero(genres == genre)
        fold = replace(model, learner=_fitted_without(model, table, rows))
        scores[rows] = fold.score_table([pairs[row] for row in rows], table.values[rows])
    rows = np.flatnonzero(corpora != "")
    scores, gold, corpora, genres = scores[rows], table.gold[rows], corpora[rows], genres[rows]

    for genre in names:
        own = genres == genre
        others = _calibration(scores[~own], gold[~own], corpora[~own], model.scale)
        inside = np.abs(gold - scores)[own] <= others.margins(scores[own], 0.9)
        log.info("Set on the other genres, 90%% holds %.1f%% of %s.", 100 * inside.mean(), genre)
    calibration = _calibration(scores, gold, corpora, model.scale)
    return replace(model, residuals=calibration.residuals, calibration=calibration)


def _fitted_without(model: Model, table: TrainingTable, rows: Ints) -> Any:
    """Return the learner, fitted without these rows and without their repeats and rewrites."""
    kept = ~np.isin(table.fold_groups, table.fold_groups[rows])
    learner = clone(model.learner)
    offered = {"groups": table.fold_groups[kept], "column_groups": model.features.column_groups}
    accepted = {name: value for name, value in offered.items() if has_fit_parameter(learner, name)}
    return learner.fit(table.values[kept], table.gold[kept], **accepted)


def _calibration(scores: Floats, gold: Floats, corpora: Any, scale: Scale) -> Calibration:
    """Calibrate on whole-number labels, with each corpus and then each label counting alike.

    The training labels are means of several people, and mostly high. Users' labels are often
    whole numbers, which lie further from any score, and they may be spread in any way.
    """
    whole = np.round(gold)
    weights = np.ones(len(gold))
    for ids in (numbered(corpora.tolist()), numbered(whole.tolist())):
        weights /= np.bincount(ids, weights)[ids]
    calibration = Calibration.fit(scores, whole, scale, weights)
    return replace(calibration, residuals=np.sort(np.abs(gold - scores)))


def _thinned(state: Any) -> Any:
    """Return a learner's state with each large kernel expansion fitted anew on fewer points."""
    if not isinstance(state, dict):
        return state
    if set(state) == {"points", "weights", "intercept", "gamma"}:
        return vars(thin(Expansion(**state), MOST_SUPPORT_VECTORS))
    return {key: _thinned(value) for key, value in state.items()}


def thin(full: Expansion, most: int) -> Expansion:
    """Approximate an SVR on fewer points, as its own support vectors take megabytes."""
    if len(full.points) <= most:
        return full
    chosen = np.random.default_rng(0).permutation(full.points)[:most]
    # Rounded points compress well, and the weights make up for the rounding.
    points = chosen.astype(np.float16).astype(np.float64)
    kernel, values = rbf(full.points, points, full.gamma), full(full.points) - full.intercept
    weights = np.linalg.solve(kernel.T @ kernel + 1e-6 * np.eye(most), kernel.T @ values)
    return replace(full, points=points, weights=weights)

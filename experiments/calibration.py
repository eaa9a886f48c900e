"""Sets a ready model's intervals for kinds of text, and of label, that it has not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from sts.arrays import Floats, Ints
from sts.data.pairs import PairSet, Scale
from sts.evaluation.scored_set import numbered
from sts.features.feature_set import Extracted, FeatureSet
from sts.model.calibration import Calibration
from sts.model.model import Model
from sts.progress import track

log = logging.getLogger("sts.experiments")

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

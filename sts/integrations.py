"""Presents a model to other libraries: to scikit-learn, and to sentence-transformers."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from sts.arrays import Floats
from sts.data.pairs import PairSet, Scale
from sts.data.tables.scales import stray_values, sure_scale
from sts.errors import DataError
from sts.loading import load
from sts.model import DEFAULT_MODEL
from sts.model.inputs import checked_pairs, complete, pairs_from_arguments
from sts.model.model import Model
from sts.runner import run
from sts.runner.adaptation import adaptation_spec
from sts.runner.protocol import POOLED
from sts.tasks.train import fold_count
from sts.validation import invalid
from sts.wording import counted

log = logging.getLogger(__name__)


class SimilarityRegressor(RegressorMixin, BaseEstimator):
    """Fits a model to labelled pairs of texts as `sts train` does, as a scikit-learn estimator.

    Args:
        model: The model to start from: a `Model`, or anything that `sts.load` takes.
        scale: The lowest and the highest label. By default it is inferred in each `fit`.
        random_state: The seed of the folds within `fit`.
        n_jobs: The number of processes for many pairs; -1 is as many as pay off.

    Attributes:
        model_: The trained `Model`, which can be saved and explains its scores. For labels of 0
            and 1, its `threshold` is the score from which the answer is yes.
    """

    def __init__(
        self,
        model: str | Path | Model = DEFAULT_MODEL,
        *,
        scale: tuple[float, float] | None = None,
        random_state: int = 0,
        n_jobs: int = -1,
    ) -> None:
        self.model = model
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on labelled pairs. Nothing is written or logged to MLflow.

        Args:
            X: Twenty pairs or more, as `Model.predict` takes them.
            y: A number for each pair. A pair with NaN or a missing text is left out.
            groups: A key for each pair. Those that share one stay together in the inner folds.

        Returns:
            This estimator.

        Raises:
            DataError: If there are too few pairs, or the labels' scale is in doubt.
        """
        start = _loaded(self.model)
        name = "the given model" if start is self.model else str(self.model)
        pairs = self._labelled(list(checked_pairs(X, start.max_characters)), y, groups)
        folds, seed, workers = fold_count(pairs), self.random_state, self.n_jobs
        record = run(
            adaptation_spec(start, pairs, start_name=name, folds=folds, seed=seed, workers=workers)
        )
        if leaked := sum(record.leaks.values()):
            log.warning("%s was itself trained on %d of these pairs.", name, leaked)
        # The run's copy of the features holds the training texts, which a pickle would carry.
        model = record.models[POOLED]
        self.model_ = replace(model, features=replace(start.features, topic=model.features.topic))
        return self

    def predict(self, X: Any) -> Floats:
        """Return the score of each pair on the labels' scale, or NaN if it lacks a text."""
        check_is_fitted(self)
        return self.model_.predict(X, workers=self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def _labelled(self, given: list[Any], y: ArrayLike, groups: ArrayLike | None) -> PairSet:
        check_consistent_length(given, y, groups)
        rows, pairs = complete(given)
        gold = column_or_1d(y, dtype=float)[rows]
        labels = gold[~np.isnan(gold)]
        if len(np.unique(labels)) < 2 or np.isinf(labels).any():
            raise DataError("y must hold at least two different labels, and no infinite one.")
        if left_out := len(given) - len(labels):
            log.warning(f"Left out {counted(left_out, 'pair')} without a text or a label.")
        keys = None if groups is None else tuple(map(str, column_or_1d(groups)[rows]))
        lines, scale = np.array(rows) + 1, self._scale_of(labels)
        return PairSet("X", "X", tuple(pairs), gold, lines, scale, groups=keys).scored()

    def _scale_of(self, labels: Floats) -> Scale:
        low, high = labels.min(), labels.max()
        if self.scale is not None:
            if np.shape(self.scale) != (2,) or not self.scale[0] <= low < high <= self.scale[1]:
                raise invalid("scale", self.scale, f"(low, high) around {low:g} and {high:g}")
            return Scale(*map(float, self.scale))
        if stray_values(labels) or (scale := sure_scale(labels)) is None:
            raise DataError(
                f"The labels run from {low:g} to {high:g}, which leaves their scale in doubt. "
                "Declare it as scale=(low, high). Turn any code for no label into NaN."
            )
        log.info("Taking the labels to be on the scale %s.", scale)
        return scale


class CrossEncoderAdapter:
    """Stands in for a `CrossEncoder` in the evaluators of sentence-transformers.

    Args:
        model: A `Model`, or anything that `sts.load` takes.
    """

    num_labels = 1

    def __init__(self, model: str | Path | Model = DEFAULT_MODEL) -> None:
        self.model = _loaded(model)
        self.model_card_data = _NoModelCard()

    def predict(self, inputs: Any, *, convert_to_tensor: bool = False, **_: object) -> Any:
        """Score one pair or many. Options for a network, such as `batch_size`, are ignored.

        Args:
            inputs: One pair of texts, or pairs as `Model.predict` takes them.
            convert_to_tensor: Whether to return a PyTorch tensor in place of an array.

        Returns:
            The scores on the model's own scale, where a cross-encoder's usually run from 0 to 1.
        """
        pairs, is_single = pairs_from_arguments(inputs, ...)
        scores = self.model.predict(pairs)[0 if is_single else slice(None)]
        if not convert_to_tensor:
            return scores
        import torch

        return torch.as_tensor(scores, dtype=torch.float32)


class _NoModelCard:
    """Takes the figures that every evaluator hands to a model's card, of which ours has none."""

    def set_evaluation_metrics(self, *_: object, **__: object) -> None:
        pass


def _loaded(model: str | Path | Model) -> Model:
    return model if isinstance(model, Model) else load(model)

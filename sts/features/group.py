"""The contract that every feature group keeps."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from sts.arrays import Floats, Ints, State
from sts.data.pairs import Pair
from sts.errors import StsError
from sts.text.parsing import parser_resources
from sts.text.sentence import Sentence, SentencePair, analyse


class FeatureGroup(TransformerMixin, BaseEstimator):
    """Turns sentence pairs into named columns.

    Every value is finite, the same when the two sentences swap places, and independent of the
    other pairs in the batch. As in scikit-learn, the constructor only stores its arguments, which
    must be JSON values: they are part of the cache key and of a saved model.
    """

    version: ClassVar[int] = 1
    """Raise it when the values change, so that cached ones are not used."""
    source: ClassVar[str] = ""
    """Who proposed the measures, as `sts list` shows it."""
    needs_parse: ClassVar[bool] = False
    """Whether `compute` reads `Sentence.tokens`, which are then parsed in batches beforehand."""
    reads_raw_text: ClassVar[bool] = False
    """Whether `compute` reads `Sentence.raw`, and so tells apart texts that normalise alike."""
    uses_threads: ClassVar[bool] = False
    """Whether `compute` fills all cores by itself, and so needs no worker processes."""
    learns: ClassVar[bool] = False
    """Whether `fit` learns from the training pairs. Such a group is refitted in every fold, is
    not cached, and implements `export_state` and `restore_state`."""

    def columns(self) -> Sequence[str]:
        raise NotImplementedError

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        """One row for each pair, one value for each column."""
        raise NotImplementedError

    def resources(self) -> dict[str, str]:
        """The checksum of each resource that the values depend on, by name. Loads nothing."""
        return {}

    def prepare(self) -> None:
        """Check the arguments, and fetch or build what `compute` needs, before workers start."""

    def trained_on(self) -> tuple[str, ...]:
        """The labelled sets, such as `stsb/train`, that the group's pretrained model has seen."""
        return ()

    def precompute(self, pairs: Sequence[Pair]) -> None:
        """For a group that learns: put in the cache the work on these pairs that needs no label."""

    def export_state(self) -> State:
        """What `fit` learned."""
        return {}

    def restore_state(self, state: State) -> None:
        """Take back what `export_state` gave."""

    def fit(self, pairs: Sequence[Pair], gold: Floats | None = None) -> Self:
        return self

    def fit_held_out(self, pairs: Sequence[Pair], gold: Floats, fold_groups: Ints) -> Floats | None:
        """Fit. A group that learns from the labels also gives each pair's values from a fit without
        the pairs of its fold group, lest the learner trust them more than they deserve."""
        self.fit(pairs, gold)
        return None

    def transform(self, pairs: Sequence[Pair]) -> Floats:
        self.prepare()
        return self.compute(analyse(pairs, parse=self.needs_parse))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        return np.asarray(self.columns(), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return not self.learns or any(name.endswith("_") for name in vars(self))


class SimilarityGroup(FeatureGroup):
    """A group whose columns are all similarities in [0, 1].

    One rule settles the edge cases for all of them: equal texts score 1, two empty texts among
    them, and an empty text scores 0 with any other. Subclasses see only the remaining pairs, and
    implement `similarity` for one pair or `similarities` for many at once.
    """

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        raise NotImplementedError

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.array([self.similarity(first, second) for first, second in pairs], dtype=float)

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        values = np.zeros((len(pairs), len(self.columns())))
        ordinary = []
        for position, (first, second) in enumerate(pairs):
            if first.text == second.text:
                values[position] = 1.0
            elif first.text and second.text:
                ordinary.append(position)
        if ordinary:
            measured = self.similarities([pairs[position] for position in ordinary])
            measured = np.clip(measured, 0.0, 1.0).reshape(len(ordinary), -1)
            if measured.shape[1] != values.shape[1]:
                raise StsError(
                    f"{type(self).__name__} gave {measured.shape[1]} value(s) for a pair, and has "
                    f"{values.shape[1]} column(s)."
                )
            values[ordinary] = measured
        return values


def group_resources(group: FeatureGroup) -> dict[str, str]:
    """Return the checksums of the group's own resources, and of the parser if it needs one."""
    return group.resources() | (parser_resources() if group.needs_parse else {})

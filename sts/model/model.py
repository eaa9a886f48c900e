"""Features, a learner and a scale: everything that turns two texts into a score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.features.extraction import Extractor
from sts.features.feature_set import FeatureSet
from sts.learners import PassThroughRegressor
from sts.support.arrays import Floats
from sts.support.errors import DataError
from sts.text.normalise import normalise


@dataclass(frozen=True, eq=False)
class Model:
    features: FeatureSet
    learner: BaseEstimator
    scale: Scale
    threshold: float | None = None
    """For a model of yes/no labels, the score from which the answer is yes."""
    max_characters: int = 10_000
    training: dict[str, Any] = field(default_factory=dict)
    """How the model came about: the run's config and the checksums of its training sets."""

    def predict(self, pairs: Iterable[Pair], *, workers: int = -1) -> Floats:
        """The score of each pair of texts, within `scale`."""
        checked = self._checked(pairs)
        if not checked:
            return np.empty(0)
        # New texts rarely come twice, and are not the cache's to keep.
        extracted = self.features.extract(checked, Extractor(workers, cache=False))
        return self.score_table(checked, self.features.table(extracted))

    def score_table(self, pairs: Sequence[Pair], table: Floats) -> Floats:
        """As `predict`, for pairs whose features are at hand."""
        scores = np.asarray(self.learner.predict(table), dtype=float)
        if isinstance(self.learner, PassThroughRegressor):
            scores = UNIT_SCALE.convert(scores, to=self.scale)
        scores = np.clip(scores, *self.scale)
        sees_raw = all(group.reads_raw_text for group in self.features.groups.values())
        for position, pair in enumerate(pairs):
            first, second = pair if sees_raw else map(normalise, pair)
            if first == second:
                scores[position] = self.scale.high
            elif not first or not second:
                scores[position] = self.scale.low
        return scores

    def _checked(self, pairs: Iterable[Pair]) -> list[Pair]:
        checked = []
        for number, pair in enumerate(pairs, start=1):
            texts = tuple(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else ()
            if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
                raise DataError(f"Pair {number} is not two texts: {str(pair)[:80]!r}.")
            if (length := max(map(len, texts))) > self.max_characters:
                raise DataError(
                    f"Pair {number} has a text of {length:,} characters; "
                    f"the limit (max_characters) is {self.max_characters:,}."
                )
            checked.append((texts[0], texts[1]))
        return checked

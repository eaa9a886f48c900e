"""Features, a learner and a scale: everything that turns two texts into a score."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from sts.arrays import Floats
from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.errors import ConfigError, DataError
from sts.features.chunks import choose_executor, map_chunks
from sts.features.extraction import distinct_pairs
from sts.features.feature_set import FeatureSet
from sts.learners import PassThroughRegressor
from sts.model.explanation import Explanation, shapley_values
from sts.parallel.cluster import on_cluster
from sts.text.normalise import normalise
from sts.text.sentence import Sentence

IDENTICAL, EMPTY = "identical texts", "empty text"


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
    background: Floats | None = None
    """The features of a few typical training pairs, against which a score is explained."""
    residuals: Floats | None = None
    """The absolute errors of cross-validation in rising order, if the run cross-validated."""

    def predict(
        self, pairs: Iterable[Pair], *, workers: int = -1, cluster: str | None = None
    ) -> Floats:
        """The score of each pair of texts, within `scale`.

        Many pairs go to `workers` processes, or all to the Dask scheduler at the address `cluster`.
        """
        distinct, positions = distinct_pairs(self._checked(pairs))
        with on_cluster(cluster):
            scores = list(self._stream(distinct, len(distinct), workers))
        return np.array(scores, dtype=float)[positions]

    def stream(self, pairs: Iterable[Pair], count: int, workers: int = -1) -> Iterator[float]:
        """As `predict`, for `count` pairs that need not fit in memory."""
        return self._stream(self._checked(pairs), count, workers)

    def interval(self, scores: Floats, level: float = 0.9) -> tuple[Floats, Floats]:
        """Conformal bounds: on pairs like the training pairs, `level` of them hold the label."""
        if not 0 < level < 1:
            raise ConfigError(f"An interval's level lies between 0 and 1, and {level:g} does not.")
        if self.residuals is None:
            raise ConfigError(
                "This model has no intervals, as it was not cross-validated. Train it with "
                "`sts train`, or with `sts run evaluate=both`."
            )
        rank = math.ceil((len(self.residuals) + 1) * level)
        margin = float(self.residuals[rank - 1]) if rank <= len(self.residuals) else math.inf
        scores = np.asarray(scores, dtype=float)
        return np.clip(scores - margin, *self.scale), np.clip(scores + margin, *self.scale)

    def explain(self, first: str, second: str) -> Explanation:
        """The score, the terms that add up to it, the matched words and the details that differ."""
        from sts.model.alignment import align_words
        from sts.text.details import differences

        (pair,) = self._checked([(first, second)])
        for group in self.features.groups.values():
            group.prepare()
        table = self.features.compute([pair])
        score = float(self.score_table([pair], table)[0])
        # A measure that is used as it is has no training pairs, and starts from nothing shared.
        background = np.zeros_like(table) if self.background is None else self.background
        baseline, contributions = shapley_values(
            self._unclipped, table[0], background, self.features.column_groups
        )
        beyond = score - float(self._unclipped(table)[0])
        sentences = Sentence(first), Sentence(second)
        return Explanation(
            texts=pair,
            score=score,
            scale=self.scale,
            decision=None if self.threshold is None else score >= self.threshold,
            baseline=baseline,
            contributions=dict(sorted(contributions.items(), key=lambda item: -abs(item[1]))),
            adjustments={self._rule(pair) or "clipping": beyond} if beyond else {},
            alignment=align_words(self.features, *sentences),
            differences=differences(*sentences),
        )

    def save(self, folder: str | Path) -> None:
        """Write a folder for `sts.load`. It may replace an earlier model, and nothing else."""
        from sts.model.storage import save_model

        save_model(self, Path(folder).expanduser())

    def score_table(self, pairs: Sequence[Pair], table: Floats) -> Floats:
        """As `predict`, for pairs whose features are at hand."""
        scores = np.clip(self._unclipped(table), *self.scale)
        for position, pair in enumerate(pairs):
            if rule := self._rule(pair):
                scores[position] = self.scale.high if rule == IDENTICAL else self.scale.low
        return scores

    def _stream(self, pairs: Iterable[Pair], count: int, workers: int) -> Iterator[float]:
        groups = self.features.groups
        executor = choose_executor(groups.values(), count, workers)
        for scores in map_chunks(
            self._score_chunk,
            pairs,
            count,
            groups=groups,
            executor=executor,
            description="Scoring pairs",
        ):
            yield from scores.tolist()

    def _score_chunk(self, pairs: Sequence[Pair]) -> Floats:
        return self.score_table(pairs, self.features.compute(pairs))

    def _unclipped(self, table: Floats) -> Floats:
        scores = np.asarray(self.learner.predict(table), dtype=float)
        if isinstance(self.learner, PassThroughRegressor):
            return UNIT_SCALE.convert(scores, to=self.scale)
        return scores

    def _rule(self, pair: Pair) -> str | None:
        """What settles this pair's score whatever the learner says, if anything does."""
        sees_raw = all(group.reads_raw_text for group in self.features.groups.values())
        first, second = pair if sees_raw else map(normalise, pair)
        if first == second:
            return IDENTICAL
        return None if first and second else EMPTY

    def _checked(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for number, pair in enumerate(pairs, start=1):
            texts = tuple(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else ()
            if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
                raise DataError(f"Pair {number} is not two texts: {str(pair)[:80]!r}.")
            if (length := max(map(len, texts))) > self.max_characters:
                raise DataError(
                    f"Pair {number} has a text of {length:,} characters; "
                    f"the limit (max_characters) is {self.max_characters:,}."
                )
            yield texts[0], texts[1]

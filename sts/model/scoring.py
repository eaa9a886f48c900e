"""Scores pairs that have been checked. It reads from many pairs down to one chunk's table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.errors import StsError
from sts.features.chunks import choose_executor, map_chunks
from sts.features.extraction import distinct_pairs
from sts.features.feature_set import Extracted, FeatureSet
from sts.learners import PassThroughRegressor
from sts.learners.with_topic import with_topic
from sts.model.inputs import GivenPair, complete
from sts.parallel.executor import Item
from sts.text.frozen.normalise import normalise

IDENTICAL, EMPTY = "identical texts", "empty text"

Measure: TypeAlias = Callable[[list[Pair]], Floats]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Holds the parts of a model that turn a pair into a score. Workers are sent only these."""

    features: FeatureSet
    learner: Any
    scale: Scale

    def predict(self, pairs: Sequence[GivenPair], workers: int) -> Floats:
        """Score pairs that are all in memory, each distinct one once. A missing text gives NaN."""
        rows, whole = complete(pairs)
        distinct, positions = distinct_pairs(whole)
        found = self._in_chunks(self.similarities, distinct, len(distinct), workers)
        scores = np.full(len(pairs), np.nan)
        scores[rows] = np.fromiter(found, float)[positions]
        return scores

    def stream(
        self, pairs: Iterable[GivenPair], count: int, workers: int, *, coverage: bool = False
    ) -> Iterator[float]:
        """Yield the score, or the coverage, of each of `count` pairs as they are read."""
        measure = self.coverages if coverage else self.similarities
        return self._in_chunks(partial(_nan_if_missing, measure), pairs, count, workers)

    def _in_chunks(
        self, work: Callable[[list[Item]], Floats], pairs: Iterable[Item], count: int, workers: int
    ) -> Iterator[float]:
        groups = self.features.groups
        executor = choose_executor(groups.values(), count, workers)
        chunks = map_chunks(
            work, pairs, count, groups=groups, executor=executor, description="Scoring pairs"
        )
        return chain.from_iterable(scores.tolist() for scores in chunks)

    def similarities(self, pairs: list[Pair]) -> Floats:
        """Score one chunk in this process."""
        return self.score_extracted(self.features.extract_chunk(pairs)) if pairs else np.empty(0)

    def shares(self, pairs: list[Pair]) -> Floats:
        """Score one chunk on a scale from 0 to 1."""
        return self.scale.convert(self.similarities(pairs), to=UNIT_SCALE)

    def coverages(self, pairs: list[Pair]) -> Floats:
        """Return how much of its reference each answer of one chunk states."""
        from sts.model.coverage import claims_of, total_coverage  # Scores do without its imports.

        return np.array(list(map(total_coverage, claims_of(self.features, self.shares, pairs))))

    def score_extracted(self, extracted: Extracted, passage_table: Floats | None = None) -> Floats:
        """Score pairs from their features. A long pair's score mixes its parts' with its topic."""
        scores, topic = self.score_parts(extracted, passage_table), self.features.topic
        if topic and not topic.in_table:
            rows = np.flatnonzero(extracted.topics[:, 0])
            mixed = with_topic(scores[rows], extracted.topics[rows], self.scale)
            scores[rows] = self._with_rules([extracted.pairs[row] for row in rows.tolist()], mixed)
        return scores

    def score_parts(self, extracted: Extracted, passage_table: Floats | None = None) -> Floats:
        """Return the learner's scores. A long pair gets the mean score of its passages."""
        if passage_table is None:
            passage_table = self.features.passage_table(extracted)
        split = extracted.split
        scores = self.score_table(split.pairs, passage_table)
        return self._with_rules(extracted.pairs, split.merge(scores)) if split.is_split else scores

    def score_table(self, pairs: Sequence[Pair], table: Floats) -> Floats:
        """Score pairs from a table that has one row of features for each."""
        return self._with_rules(pairs, self.unclipped(table))

    def unclipped(self, table: Floats) -> Floats:
        """Return the learner's predictions, which may lie outside the scale."""
        scores = np.asarray(self.learner.predict(table), dtype=float)
        if not (finite := np.isfinite(scores)).all():
            learner = type(self.learner).__name__
            raise StsError(f"The learner {learner} predicted {scores[~finite][0]} for a pair.")
        if isinstance(self.learner, PassThroughRegressor):
            return UNIT_SCALE.convert(scores, to=self.scale)
        return scores

    def _with_rules(self, pairs: Sequence[Pair], unclipped: Floats) -> Floats:
        scores = np.clip(unclipped, *self.scale)
        for position, rule in enumerate(self.rules(pairs)):
            if rule:
                scores[position] = self.scale.high if rule == IDENTICAL else self.scale.low
        return scores

    def rules(self, pairs: Iterable[Pair]) -> list[str | None]:
        """Return for each pair the rule that overrides the learner, or None if none applies."""
        if not all(group.reads_raw_text for group in self.features.groups.values()):
            pairs = ((normalise(first), normalise(second)) for first, second in pairs)
        return [IDENTICAL if a == b else None if a and b else EMPTY for a, b in pairs]


def _nan_if_missing(measure: Measure, chunk: Sequence[GivenPair]) -> Floats:
    """Measure the pairs that have both texts, and give the others NaN."""
    values = np.full(len(chunk), np.nan)
    rows, pairs = complete(chunk)
    values[rows] = measure(pairs)
    return values

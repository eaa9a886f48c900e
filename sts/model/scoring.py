"""Scores with all that goes with them, for any number of rows in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sts.arrays import Floats
from sts.model.model import Model
from sts.parallel.executor import chunked

Result: TypeAlias = tuple[float | int | str, ...]

_ROWS_AT_ONCE = 500
_DECIMALS = 4


def rounded(score: float) -> float:
    """As results give it. Adding zero turns -0.0 into 0.0."""
    return round(score, _DECIMALS) + 0.0


@dataclass(frozen=True)
class Scorer:
    """A row is two texts; or one, which gets its best score with any of the `references`."""

    model: Model
    references: Sequence[str] = ()
    level: float | None = None
    """Of the interval, if one is wanted."""
    workers: int = -1

    def __post_init__(self) -> None:
        if self.level is not None:
            self.model.interval(np.empty(0), self.level)  # Fails now if the model has none.

    @property
    def names(self) -> list[str]:
        """Of the values in each result."""
        return [
            "similarity",
            *(() if self.level is None else ("similarity_low", "similarity_high")),
            *(() if self.model.threshold is None else ("decision",)),
            *(("best_reference",) if len(self.references) > 1 else ()),
        ]

    def results(self, rows: Iterable[Sequence[str]], count: int) -> Iterator[Result]:
        width = max(1, len(self.references))
        pairs = ((row[0], other) for row in rows for other in self.references or row[1:])
        scores = self.model.stream(pairs, count * width, self.workers)
        for chunk in chunked(scores, _ROWS_AT_ONCE * width):
            yield from self._results(np.reshape(chunk, (-1, width)))

    def _results(self, candidates: Floats) -> Iterator[Result]:
        scores = candidates.max(axis=1)
        bounds = () if self.level is None else self.model.interval(scores, self.level)
        columns: list[Iterable[float | int | str]] = [
            map(rounded, values.tolist()) for values in (scores, *bounds)
        ]
        if self.model.threshold is not None:
            columns.append(np.where(scores >= self.model.threshold, "yes", "no").tolist())
        if len(self.references) > 1:
            columns.append((candidates.argmax(axis=1) + 1).tolist())
        return zip(*columns, strict=True)

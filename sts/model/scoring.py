"""Turns rows of texts into the columns of a result: the score, its interval and the decision."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from sts.arrays import Floats
from sts.parallel.executor import chunked

if TYPE_CHECKING:
    from sts.model.model import Model

Result: TypeAlias = tuple[float | int | str, ...]

_ROWS_AT_ONCE = 500
_DECIMALS = 4


def rounded(score: float) -> float:
    """Round a score as results show it."""
    return round(score, _DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.


@dataclass(frozen=True)
class Scorer:
    """Scores rows in bounded memory.

    Attributes:
        model: The model that scores.
        references: If there are any, a row has one text, which gets its best score with them.
        level: The level of the intervals, if they are wanted.
        workers: The number of processes; -1 is as many as pay off.
    """

    model: "Model"
    references: Sequence[str] = ()
    level: float | None = None
    workers: int = -1

    def __post_init__(self) -> None:
        if self.level is not None:
            self.model.interval(np.empty(0), self.level)  # Fails now if the model has none.

    @property
    def names(self) -> list[str]:
        """Return the names of the values in each result."""
        return [
            "similarity",
            *(() if self.level is None else ("similarity_low", "similarity_high")),
            *(() if self.model.threshold is None else ("decision",)),
            *(("best_reference",) if len(self.references) > 1 else ()),
        ]

    def results(self, rows: Iterable[Sequence[str]], count: int) -> Iterator[Result]:
        """Yield the result of each of `count` rows, which are read as they are needed."""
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

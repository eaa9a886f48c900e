"""Scores every text of one list with every text of another."""

from collections.abc import Iterator, Sequence
from itertools import product, tee
from typing import Any

import numpy as np

from sts.arrays import Floats
from sts.model.scoring import Scorer
from sts.parallel.executor import chunked

# Pairs are scored tile by tile, so that an encoder's cache still holds their texts.
_TILE = 256


def score_matrix(
    scorer: Scorer, rows: Sequence[str | None], columns: Sequence[str | None] | None, workers: int
) -> Floats:
    """Score every row with every column. Without `columns`, score each pair of rows once."""
    is_square = columns is None
    others = rows if columns is None else columns
    count = len(rows) * (len(rows) + 1) // 2 if is_square else len(rows) * len(others)
    scores = np.empty((len(rows), len(others)))
    cells, ahead = tee(_cells(len(rows), len(others), is_square))
    found = scorer.stream(((rows[a], others[b]) for a, b in ahead), count, workers)
    for score, (row, column) in zip(found, cells, strict=True):
        scores[row, column] = score
        if is_square:
            scores[column, row] = score
    return scores


def with_labels(scores: Floats, rows: Any, columns: Any) -> Any:
    """Return the scores as a data frame if the rows or the columns are a pandas series."""
    labels = [texts.index if hasattr(texts, "iloc") else None for texts in (rows, columns)]
    if all(each is None for each in labels):
        return scores
    import pandas as pd

    return pd.DataFrame(scores, *labels)


def _cells(height: int, width: int, is_square: bool) -> Iterator[tuple[int, int]]:
    for tile in product(chunked(range(height), _TILE), chunked(range(width), _TILE)):
        yield from (cell for cell in product(*tile) if not is_square or cell[0] <= cell[1])

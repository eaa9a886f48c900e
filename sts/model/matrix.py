"""Scores every text of one list with every text of another."""

from collections.abc import Iterator
from itertools import chain, product, tee
from typing import TYPE_CHECKING, Any

import numpy as np

from sts.model.inputs import checked_texts
from sts.parallel.executor import chunked

if TYPE_CHECKING:
    from sts.model.model import Model

# An encoder keeps the texts of two tiles in memory.
_TILE = 256


def score_matrix(model: "Model", first: Any, second: Any, workers: int) -> Any:
    """Return what `Model.matrix` does."""
    is_square = second is None
    rows = checked_texts(first, model.max_characters)
    columns = rows if is_square else checked_texts(second, model.max_characters)
    count = len(rows) * (len(rows) + 1) // 2 if is_square else len(rows) * len(columns)
    scores = np.empty((len(rows), len(columns)))
    cells, ahead = tee(_cells(len(rows), len(columns), is_square))
    with model.checking_language(filter(None, chain(rows, () if is_square else columns))):
        found = model.stream(((rows[a], columns[b]) for a, b in ahead), count, workers)
        for score, (row, column) in zip(found, cells, strict=True):
            scores[row, column] = score
            if is_square:
                scores[column, row] = score
    labels = [_labels(first), _labels(first if is_square else second)]
    if all(each is None for each in labels):
        return scores
    import pandas as pd

    return pd.DataFrame(scores, *labels)


def _cells(height: int, width: int, is_square: bool) -> Iterator[tuple[int, int]]:
    for tile in product(chunked(range(height), _TILE), chunked(range(width), _TILE)):
        yield from (cell for cell in product(*tile) if not is_square or cell[0] <= cell[1])


def _labels(texts: Any) -> Any:
    return texts.index if hasattr(texts, "iloc") else None

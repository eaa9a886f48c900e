"""Scores two texts, or every row of a file in bounded memory."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

import numpy as np

import sts
from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.data.tables.layout import Layout
from sts.data.tables.writing import check_target, print_json_array, target_file, write_table
from sts.parallel.executor import chunked
from sts.workflows.inputs import load_for_texts, open_inputs

log = logging.getLogger(__name__)

_ROWS_AT_ONCE = 500
_DECIMALS = 4


def score_texts(
    texts: Sequence[str],
    model: str,
    max_characters: int,
    *,
    references: Sequence[str] = (),
    level: float | None = None,
) -> tuple[dict[str, object], "sts.Model"]:
    """Return the result for two texts, by column as `score_file` gives it, and the model."""
    loaded = load_for_texts(model, [*texts, *references], max_characters)
    scores = loaded.predict(_pairs([texts], references))
    columns = _columns(loaded, scores.reshape(1, -1), level)
    return {name: value for name, (value,) in columns.items()}, loaded


def score_file(
    source: str,
    model: str,
    layout: Layout,
    *,
    output: str | None = None,
    as_json: bool = False,
    references: Sequence[str] = (),
    level: float | None = None,
    workers: int = -1,
) -> None:
    """Write the rows of a file as they came, each with its score.

    Args:
        source: The file, or `-` for standard input.
        model: The model, as `sts.load` takes it.
        layout: How to read the file.
        output: The file to write. Without one, the rows are printed.
        as_json: Whether to print one JSON array.
        references: If there are any, a row has one text, which gets its best score with them.
        level: The level of the intervals, if they are wanted.
        workers: The number of processes; -1 is as many as pay off.
    """
    check_target("--output", output, source)
    texts, width = (1, len(references)) if references else (2, 1)
    with open_inputs(source, layout, texts, model, references, output) as (table, loaded):
        # This also fails now if intervals are wanted and the model has none.
        names = (*table.names, *_columns(loaded, np.empty((0, width)), level))
        given, ahead = tee(table)
        pairs = _pairs((row.texts for row in ahead), references)
        scores = loaded.stream(pairs, len(table) * width, workers)
        results = _results(loaded, scores, width, level)
        rows = ((*row.cells, *result) for result, row in zip(results, given, strict=True))
        if as_json:
            print_json_array(names, rows, like=table)
        else:
            write_table(output, names, rows, like=table)
    where = f" into {output}" if target_file(output) else ""
    log.info(f"Scored {len(table):,} row(s) on the scale {loaded.scale}{where}.")


def rounded(score: float) -> float:
    """Round a score as results show it."""
    return round(score, _DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.


def _pairs(rows: Iterable[Sequence[str]], references: Sequence[str]) -> Iterator[Pair]:
    return ((texts[0], other) for texts in rows for other in references or texts[1:])


def _results(
    model: "sts.Model", scores: Iterable[float], width: int, level: float | None
) -> Iterator[tuple[object, ...]]:
    """Yield the new cells of each row, which has `width` scores."""
    for chunk in chunked(scores, _ROWS_AT_ONCE * width):
        yield from zip(
            *_columns(model, np.reshape(chunk, (-1, width)), level).values(), strict=True
        )


def _columns(model: "sts.Model", scores: Floats, level: float | None) -> dict[str, list[object]]:
    """Return the new columns by name, from each row's scores with each reference."""
    best = scores.max(axis=1)
    figures = {"similarity": best}
    if level is not None:
        figures["similarity_low"], figures["similarity_high"] = model.interval(best, level)
    columns: dict[str, list[object]] = {
        name: list(map(rounded, values.tolist())) for name, values in figures.items()
    }
    if model.threshold is not None:
        columns["decision"] = np.where(best >= model.threshold, "yes", "no").tolist()
    if scores.shape[1] > 1:
        columns["best_reference"] = (scores.argmax(axis=1) + 1).tolist()
    return columns

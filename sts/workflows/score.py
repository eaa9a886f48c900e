"""Scores every row of a file, in bounded memory."""

import logging
from collections.abc import Sequence
from itertools import tee

from sts.data.tables.layout import Layout
from sts.data.tables.writing import check_target, print_json_array, target_file, write_table
from sts.model.scoring import Scorer
from sts.workflows.inputs import check_lengths, open_inputs

log = logging.getLogger(__name__)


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
    check_lengths(references, layout.max_characters)
    check_target("--output", output, source)
    with open_inputs(source, layout, 1 if references else 2, model, output) as (table, loaded):
        scorer = Scorer(loaded, references, level, workers)
        given, ahead = tee(table)
        results = scorer.results((row.texts for row in ahead), len(table))
        rows = ((*row.cells, *result) for result, row in zip(results, given, strict=True))
        names = (*table.names, *scorer.names)
        if as_json:
            print_json_array(names, rows, like=table)
        else:
            write_table(output, names, rows, like=table)
    where = f" into {output}" if target_file(output) else ""
    log.info(f"Scored {len(table):,} row(s) on the scale {loaded.scale}{where}.")

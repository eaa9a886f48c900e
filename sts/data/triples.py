"""Triples of a sentence, a paraphrase of it and a minimal change to it."""

from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple

from sts.data.tables.grid import as_text, is_blank
from sts.data.tables.layout import Layout
from sts.data.tables.opening import open_grid
from sts.errors import DataError

BUILT_IN_TRIPLES = Path(__file__).with_name("contrast") / "triples.tsv"


class Triple(NamedTuple):
    kind: str
    sentence: str
    paraphrase: str
    change: str


def load_triples(path: str | Path = BUILT_IN_TRIPLES) -> tuple[Triple, ...]:
    """From a table of any format whose header names the four fields."""
    with open_grid(path, Layout(columns=Triple._fields), len(Triple._fields)) as grid:
        rows = [
            (number, [as_text(cell).strip() for cell in cells])
            for number, cells in chain([(0, list(grid.names or ()))], grid.records())
            if not all(map(is_blank, cells))
        ]
    rows = list(dropwhile(lambda row: not _is_header(row[1]), rows))
    if not rows:
        raise DataError(
            f"{path} needs a header that names each of {', '.join(Triple._fields)} once."
        )
    header = [name.casefold() for name in rows[0][1]]
    triples = []
    for number, cells in rows[1:]:
        if grid.format == "xlsx":  # A sheet stores no blank cells at the end of a row.
            cells = [*cells, *[""] * len(header)][: len(header)]
        if len(cells) != len(header):
            raise DataError(
                f"{path}, line {number}: {len(cells)} cell(s) where the header has {len(header)}."
            )
        triple = Triple(*(cells[header.index(field)] for field in Triple._fields))
        if "" in triple:
            raise DataError(f"{path}, line {number}: no {Triple._fields[triple.index('')]}.")
        triples.append(triple)
    if not triples:
        raise DataError(f"{path} has no triples.")
    return tuple(triples)


def _is_header(cells: list[str]) -> bool:
    names = [cell.casefold() for cell in cells]
    return all(names.count(field) == 1 for field in Triple._fields)

"""Reads triples of a sentence, a paraphrase of it and a minimal change to it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sts.data.tables.layout import DEFAULT_LAYOUT, Layout
from sts.data.tables.table import open_table
from sts.errors import DataError

BUILT_IN_TRIPLES = Path(__file__).with_name("contrast") / "triples.tsv"


class Triple(NamedTuple):
    """Holds a sentence, a paraphrase, and a small change of some kind that alters its meaning."""

    kind: str
    sentence: str
    paraphrase: str
    change: str


def load_triples(
    path: str | Path = BUILT_IN_TRIPLES, layout: Layout = DEFAULT_LAYOUT
) -> tuple[Triple, ...]:
    """Return the triples in a table of any format whose header names the four fields."""
    triples = []
    with open_table(path, replace(layout, columns=Triple._fields), len(Triple._fields)) as table:
        for row in table:
            triple = Triple(*map(str.strip, row.texts))
            if "" in triple:
                fault = row.note or f"no {Triple._fields[triple.index('')]}"
                raise DataError(f"{path}, line {row.line}: {fault}.")
            triples.append(triple)
    return tuple(triples)

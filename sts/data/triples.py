"""Triples of a sentence, a paraphrase of it and a minimal change to it."""

from pathlib import Path
from typing import NamedTuple

from sts.data.formats.decoding import open_text
from sts.support.errors import DataError

BUILT_IN_TRIPLES = Path(__file__).with_name("contrast") / "triples.tsv"


class Triple(NamedTuple):
    kind: str
    sentence: str
    paraphrase: str
    change: str


def load_triples(path: str | Path = BUILT_IN_TRIPLES) -> tuple[Triple, ...]:
    """From a tab-separated file whose header names the four fields. Quotes are part of a text."""
    path = Path(path).expanduser()
    try:
        rows = [
            (number, [cell.strip() for cell in line.split("\t")])
            for number, line in enumerate(open_text(path, str(path), None).lines(), start=1)
            if line.strip()
        ]
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error

    header = [name.casefold() for name in rows[0][1]] if rows else []
    if any(header.count(field) != 1 for field in Triple._fields):
        raise DataError(
            f"{path} needs a tab-separated header that names each of "
            f"{', '.join(Triple._fields)} once."
        )
    triples = []
    for number, cells in rows[1:]:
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

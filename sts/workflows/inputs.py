"""Opens the file and the model of a command, with the quick checks ahead of the slow ones."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sts.errors import DataError
from sts.model.lookup import edition_note, find_model, is_uri
from sts.workflows.models import load

if TYPE_CHECKING:
    from sts.data.tables.layout import Layout
    from sts.data.tables.table import Table
    from sts.model.model import Model

log = logging.getLogger(__name__)


def load_for_texts(model: str, texts: Sequence[str], max_characters: int) -> "Model":
    """Load a model for the texts of a command line, unless one of them is too long."""
    _check_lengths(texts, max_characters)
    return load(model, max_characters=max_characters)


@contextmanager
def open_inputs(
    source: str,
    layout: "Layout",
    columns: int,
    model: str,
    texts: Sequence[str] = (),
    whole_output: str | None = None,
    part_output: str | None = None,
) -> Iterator[tuple["Table", "Model"]]:
    """Yield the table and the model, once nothing is left that could be found wrong beforehand.

    Args:
        source: The file, or `-` for standard input.
        layout: How to read it.
        columns: How many columns of text it has.
        model: The model, as `sts.load` takes it.
        texts: The texts of the command line, which the rows will be compared with.
        whole_output: A file that will have to hold every row.
        part_output: A file that may have to hold any row.
    """
    from sts.data.tables.table import open_table
    from sts.data.tables.writing import check_fits

    _check_lengths(texts, layout.max_characters)
    found = model if is_uri(model) else find_model(model)
    with open_table(source, layout, columns) as table:
        check_fits(whole_output, table)
        check_fits(part_output, table, whole=False)
        loaded = load(found, max_characters=layout.max_characters)
        yield table, loaded
    # A file's rows have no place for it, as programs rely on their columns.
    if note := edition_note(loaded):
        log.info(note)


def _check_lengths(texts: Sequence[str], max_characters: int) -> None:
    if (longest := max(map(len, texts), default=0)) > max_characters:
        raise DataError(
            f"A text has {longest:,} characters. Shorten it, or raise --max-characters from "
            f"{max_characters:,}."
        )

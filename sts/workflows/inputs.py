"""Opens the files and the model of a command, with the quick checks ahead of the slow ones."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sts.errors import ConfigError, DataError
from sts.model.lookup import edition_note, find_model, is_uri
from sts.workflows.models import load

if TYPE_CHECKING:
    from sts.data.tables.layout import Column, Layout
    from sts.data.tables.table import Table
    from sts.model.model import Model
    from sts.workflows.frames.records import Records

log = logging.getLogger(__name__)


class Source(NamedTuple):
    """Names a file, or `-` for standard input, and says how to read it."""

    path: str
    layout: "Layout"

    def within(self, model: "Model | None") -> "Source":
        """Return the source with no higher limit on its texts than an index's `model` has."""
        limit = min(self.layout.max_characters, model.max_characters if model else math.inf)
        return Source(self.path, replace(self.layout, max_characters=int(limit)))


def load_for_texts(model: str, texts: Sequence[str], max_characters: int) -> "Model":
    """Load a model for the texts of a command line, unless one of them is too long."""
    check_lengths(texts, max_characters)
    return load(model, max_characters=max_characters)


@contextmanager
def loading(model: str, max_characters: int) -> Iterator[Callable[[], "Model"]]:
    """Check a model's name now, and yield a function that loads it once the files are checked."""
    found, loaded = model if is_uri(model) else find_model(model), []

    def load_now() -> "Model":
        loaded.append(load(found, max_characters=max_characters))
        return loaded[-1]

    yield load_now
    # A file's rows have no place for it, as programs rely on their columns.
    if loaded and (note := edition_note(loaded[-1])):
        log.info(note)


@contextmanager
def open_lists(
    *sources: Source | None, usual: Sequence["Column"] = (), alike: bool = True
) -> Iterator[list["Table"]]:
    """Yield the files that are given, as tables with one text in each row.

    Unless a file's layout names its columns, it has `usual`. If the files are `alike`, it has
    those that the first one's layout names.
    """
    from sts.data.tables.table import open_records

    given = [source for source in sources if source]
    if [source.path for source in given].count("-") > 1:
        raise ConfigError("Only one of the files can be standard input.")
    with ExitStack() as stack:
        usual = usual or (given[0].layout.columns if given and alike else ())
        yield [stack.enter_context(open_records(*source, usual)) for source in given]


@contextmanager
def job_on(*files: str | None) -> Iterator[None]:
    """Keep what the block computes for these files until it has written its results."""
    from sts.retrieval.job import whole_job

    with whole_job([file and Path(file).expanduser().resolve() for file in files]):
        yield


def records_of(table: "Table") -> "Records":
    """Return a table's texts as the functions for data frames take them, labelled by position."""
    from sts.workflows.frames.records import Records

    return Records.of_texts([row.texts[0] for row in table])


def check_lengths(texts: Sequence[str], max_characters: int) -> None:
    """Refuse the texts of a command line if one is too long."""
    if (longest := max(map(len, texts), default=0)) > max_characters:
        raise DataError(
            f"A text has {longest:,} characters. Shorten it, or raise --max-characters from "
            f"{max_characters:,}."
        )

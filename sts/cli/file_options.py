"""The flags that commands on a user's file share. Imports nothing heavy before parsing."""

import argparse
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import sts
from sts.model import DEFAULT_MODEL
from sts.support.errors import DataError, ResourceError, StsError

if TYPE_CHECKING:
    from sts.data.layout import Layout
    from sts.model.model import Model

_CONFIG_KEY = re.compile(
    r" \(data\.\w+ in a run\)| or give the model's folder as the group's `model`"
)


def add_model_option(parser: argparse.ArgumentParser, role: str = "the model") -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{role}: fast (the default), best, basic (needs no download), a folder from "
        "`sts train` or `sts run`, or an MLflow URI",
    )


def add_file_options(parser: argparse.ArgumentParser, *, labelled: bool = False) -> None:
    """`labelled` adds the flags for a file with scores to learn from."""
    add = parser.add_argument_group("reading the file (each is detected unless given)").add_argument
    add("--columns", metavar="A,B", help="the column(s) of text, by name or position from 1")
    if labelled:
        add("--label", metavar="COLUMN", help="the column of scores, or of yes and no")
        add("--scale", metavar="LOW-HIGH", help="the range of the scores, such as 0-10")
        add("--group", metavar="COLUMN", help="rows that share this value stay in one fold")
    add_length_option(parser)
    add("--format", help="csv, tsv, jsonl, xlsx, parquet, semeval or text")
    add("--delimiter", metavar="CHARACTER", help="one character, or tab")
    add("--encoding", help="such as utf-8 or cp1252")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the file has one")
    add("--sheet", help="of a workbook, by name or position from 1")
    add("--decimal", metavar="MARK", help="point or comma")


def add_length_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-characters",
        type=at_least(1),
        default=10_000,
        metavar="N",
        help="the longest text allowed (default: %(default)s)",
    )


def model_from(options: argparse.Namespace, texts: Iterable[str] = ()) -> "Model":
    """The model of `--model` under `--max-characters`, which `texts` must keep to."""
    from dataclasses import replace

    limit = options.max_characters
    if (longest := max(map(len, texts), default=0)) > limit:
        raise DataError(
            f"A text has {longest:,} characters. Shorten it, or raise --max-characters from "
            f"{limit:,}."
        )
    return replace(sts.load(options.model), max_characters=limit)


def layout_from(options: argparse.Namespace) -> "Layout":
    from dataclasses import fields

    from sts.data.layout import Layout

    given = {field.name: getattr(options, field.name, None) for field in fields(Layout)}
    if options.columns is not None:
        import csv

        # As in a CSV file, a name that holds a comma goes in quotes.
        names = next(csv.reader([options.columns], skipinitialspace=True))
        given["columns"] = tuple(name.strip() for name in names)
    return Layout(**{name: value for name, value in given.items() if value is not None})


def at_least(lowest: int) -> Callable[[str], int]:
    """An argparse type for whole numbers."""

    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {lowest}")
        return int(text)

    return parse


@contextmanager
def speaking_of_flags() -> Iterator[None]:
    """The reader names a setting as a flag and as a run's key. These commands have no keys."""

    def reword(record: logging.LogRecord) -> bool:
        record.msg, record.args = _CONFIG_KEY.sub("", record.getMessage()), ()
        return True

    handlers = list(logging.getLogger("sts").handlers)
    for handler in handlers:
        handler.addFilter(reword)
    try:
        yield
    except StsError as error:
        message = _CONFIG_KEY.sub("", str(error))
        if isinstance(error, ResourceError) and "download" in message:
            message += " `--model basic` needs no download."
        error.args = (message,)
        raise
    finally:
        for handler in handlers:
            handler.removeFilter(reword)

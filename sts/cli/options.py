"""The flags that say where a command's work runs."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import sts
from sts.errors import DataError
from sts.model import DEFAULT_MODEL
from sts.parallel.cluster import Cluster, on_cluster


def at_least(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {lowest}")
        return int(text)

    return parse


if TYPE_CHECKING:
    from sts.model.model import Model


def add_model_option(parser: argparse.ArgumentParser, role: str = "the model") -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{role}: fast (the default), best, basic (needs no download), a folder from "
        "`sts train` or `sts run`, or an MLflow URI",
    )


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


if TYPE_CHECKING:
    from sts.data.tables.layout import Layout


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


def layout_from(options: argparse.Namespace) -> "Layout":
    from dataclasses import fields

    from sts.data.tables.layout import Layout

    given = {field.name: getattr(options, field.name, None) for field in fields(Layout)}
    if options.columns is not None:
        import csv

        # As in a CSV file, a name that holds a comma goes in quotes.
        names = next(csv.reader([options.columns], skipinitialspace=True))
        given["columns"] = tuple(name.strip() for name in names)
    return Layout(**{name: value for name, value in given.items() if value is not None})


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=at_least(1), default=-1, metavar="N", help="default: one for each core")
    add("--cluster", metavar="ADDRESS", help="use a Dask cluster, such as tcp://HOST:8786")


@contextmanager
def chosen_cluster(options: argparse.Namespace) -> Iterator[None]:
    """Work goes to `--cluster`, if given. One that cannot take it fails before any is done."""
    if options.cluster is not None:
        Cluster(options.cluster).check()
    with on_cluster(options.cluster):
        yield

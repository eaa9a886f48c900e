"""Adds the flags that several commands share, and builds the objects that they describe."""

import argparse
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sts.model import DEFAULT_MODEL, READY_MODELS
from sts.model.lookup import character_limit
from sts.parallel.cluster import Cluster, on_cluster
from sts.retrieval import METHODS

if TYPE_CHECKING:
    from sts.data.tables.layout import Layout


def at_least(lowest: int) -> Callable[[str], int]:
    """Return an argparse type for whole numbers from `lowest`."""

    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {lowest}")
        return int(text)

    return parse


def command_parser(
    name: str, usage: str, description: str, examples: str
) -> argparse.ArgumentParser:
    """Return the parser of a command, whose help ends with `examples` as they are laid out."""
    return argparse.ArgumentParser(
        f"sts {name}",
        usage,
        description,
        examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_model_option(parser: argparse.ArgumentParser, role: str = "the model") -> None:
    """Add `--model`, whose help opens with `role`."""
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{role}: {', '.join(READY_MODELS)} (default: {DEFAULT_MODEL}; basic needs no "
        "download), an edition such as fast@1, a folder from `sts train` or `sts run`, or an "
        "MLflow URI",
    )


def add_length_option(parser: argparse.ArgumentParser) -> None:
    """Add `--max-characters`."""
    parser.add_argument(
        "--max-characters",
        type=at_least(1),
        metavar="N",
        help="the longest text allowed (default: 200,000 for a model that reads in passages, as "
        "the ready ones do, and else 10,000)",
    )


def length_limit(options: argparse.Namespace) -> int:
    """Return `--max-characters`, or else the limit of `--model`."""
    return options.max_characters or character_limit(vars(options).get("model"))


def add_file_options(parser: argparse.ArgumentParser, *, labelled: bool = False) -> None:
    """Add the flags that describe an input file.

    A `labelled` file is learned from, and gets the flags for its labels. The rows of any other are
    written out again, so it gets the flag for that.
    """
    add = parser.add_argument_group("reading the file (each is detected unless given)").add_argument
    add("--columns", metavar="A,B", help="the column(s) of text, by name or position from 1")
    if labelled:
        # Before Python 3.14, argparse takes the values in `--scale -3..3` for flags.
        parser._negative_number_matcher = re.compile(r"-\.?\d")
        add("--label", metavar="COLUMN", help="the column of labels, or several raters': A,B,C")
        add("--scale", metavar="LOW-HIGH", help="the range of the scores, such as 0-10")
        add("--positive", metavar="LABEL", help="the label that counts as yes")
        add("--classes", metavar="A,B,C", help="named classes, from low to high")
        add("--missing", metavar="A,B", help="codes for no label, such as -99")
        add("--group", metavar="COLUMN", help="rows that share this value stay in one fold")
    add("--format", help="csv, tsv, jsonl, json, xlsx, xls, ods, parquet, semeval or text")
    add("--delimiter", metavar="CHARACTER", help="one character, or tab")
    add("--encoding", help="such as utf-8 or cp1250")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the file has one")
    add("--sheet", help="of a workbook, by name or position from 1")
    add("--decimal", metavar="MARK", help="point or comma")
    add_length_option(parser)
    parser.add_argument(
        "--too-long",
        choices=("refuse", "skip", "cut"),
        help="for a longer text: refuse the file (the default), skip the row or cut the text",
    )
    if not labelled:
        parser.add_argument(
            "--no-formula-guard",
            dest="formula_guard",
            action="store_false",
            help="in CSV and TSV output, put no apostrophe before a leading =, +, - or @",
        )


def layout_from(options: argparse.Namespace) -> "Layout":
    """Return the layout that the flags of `add_file_options` describe."""
    from sts.data.tables.layout import SETTINGS, Layout, split_names

    given = {name: value for name in SETTINGS if (value := vars(options).get(name)) is not None}
    given["max_characters"] = length_limit(options)
    if "columns" in given:
        given["columns"] = split_names(given["columns"])
    return Layout(**given, naming="flags")


def file_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments that the workflows of `score`, `dedupe` and `search` share."""
    shared = ("model", "output", "workers", "formula_guard")
    return {"layout": layout_from(options), **{name: getattr(options, name) for name in shared}}


def add_candidates_option(parser: argparse.ArgumentParser, what: str) -> None:
    """Add `--candidates`, which chooses `what` the model scores."""
    parser.add_argument(
        "--candidates",
        choices=METHODS,
        default="auto",
        help=f"how to find the {what} that the model scores (default: all in a small file, "
        "else embedding if the model has an encoder, else tfidf)",
    )


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    """Add `--workers` and `--cluster`."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=at_least(1), default=-1, metavar="N", help="default: as many as pay off")
    add("--cluster", metavar="ADDRESS", help="use a Dask cluster, such as tcp://HOST:8786")


@contextmanager
def chosen_cluster(options: argparse.Namespace) -> Iterator[None]:
    """Send the block's work to `--cluster`, if given. One that cannot take it fails at once."""
    if options.cluster is not None:
        Cluster(options.cluster).check()
    with on_cluster(options.cluster):
        yield

"""The flags that say how to read a user's file. Imports nothing heavy before parsing."""

import argparse
from typing import TYPE_CHECKING

from sts.cli.model_options import add_length_option

if TYPE_CHECKING:
    from sts.data.layout import Layout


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

    from sts.data.layout import Layout

    given = {field.name: getattr(options, field.name, None) for field in fields(Layout)}
    if options.columns is not None:
        import csv

        # As in a CSV file, a name that holds a comma goes in quotes.
        names = next(csv.reader([options.columns], skipinitialspace=True))
        given["columns"] = tuple(name.strip() for name in names)
    return Layout(**{name: value for name, value in given.items() if value is not None})

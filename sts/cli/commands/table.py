"""`sts table` shows a multirun as one table."""

import argparse
import textwrap
from pathlib import Path


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="sts table",
        description="Show runs by the keys that vary, with the mean and deviation over seeds.",
    )
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="folder, id or name of a multirun or a run")
    add(
        "--columns",
        type=lambda keys: keys.split(","),
        metavar="KEY,...",
        help="varied keys, `seed`, or `set` for the test sets; the other keys are the rows",
    )
    add("--metric", help="such as spearman, f1 or cv/pearson; default: the data's usual measure")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="write table.csv, .md and .tex there, and any learning curve as PDF and SVG",
    )
    options = parser.parse_intermixed_args(arguments)

    from sts.cli.output import print_table
    from sts.workbench.report import tabulate

    table = tabulate(**vars(options))
    header, *rows = table.cells()
    print_table(header, rows, table.title, text_columns=sum(k != "figure" for k in table.kinds()))
    if table.note:
        print(textwrap.fill(table.note, 100))

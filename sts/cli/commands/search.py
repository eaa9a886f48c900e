"""`sts search` finds the texts of a file that best match a query."""

import argparse

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    at_least,
    chosen_cluster,
    layout_from,
)
from sts.errors import ConfigError
from sts.retrieval import METHODS

_USUAL_TOP = 10
_EXAMPLES = """examples:
  sts search tickets.csv "I cannot log in."
  sts search tickets.xlsx "I cannot log in." --threshold 3 --output matches.xlsx
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    if options.json and options.output == "-":
        raise ConfigError("Only one of --json and `--output -` can print.")

    from sts.cli.output import print_json, print_table
    from sts.workflows.search import search_file

    with chosen_cluster(options):
        report = search_file(
            options.file,
            options.query,
            options.model,
            layout_from(options),
            output=options.output,
            top=options.top or (_USUAL_TOP if options.threshold is None else None),
            threshold=options.threshold,
            method=options.candidates,
            workers=options.workers,
            formula_guard=options.formula_guard,
        )
    if options.json:
        print_json(report.as_json())
    elif report.hits and not options.output:
        print_table(("rank", "similarity", "line", "text"), report.overview(), text_columns=4)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts search",
        usage="sts search [OPTIONS] FILE QUERY",
        description="Find the texts of a file that are closest in meaning to a query.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="with one column of text; - is standard input")
    add("query", metavar="QUERY", help="in quotes; a whole sentence works best")
    add_model_option(parser)
    add("--threshold", type=float, metavar="SCORE", help="the least score of a match")
    add(
        "--top",
        type=at_least(1),
        metavar="N",
        help=f"how many distinct texts (default: {_USUAL_TOP}, or all that reach --threshold)",
    )
    add(
        "--output",
        metavar="FILE",
        help="write the matching rows as csv, tsv, xlsx, jsonl or parquet; - prints",
    )
    add("--json", action="store_true", help="print the matches as JSON")
    add(
        "--candidates",
        choices=METHODS,
        default="auto",
        help="how to find the texts that the model scores (default: all in a small file, "
        "else embedding if the model has an encoder, else tfidf)",
    )
    add_worker_options(parser)
    add_file_options(parser)
    return parser

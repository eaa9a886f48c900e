"""`sts search` finds the texts of a file that best match a query."""

import argparse

from sts.cli.options import (
    add_candidates_option,
    add_file_options,
    add_model_option,
    add_worker_options,
    at_least,
    chosen_cluster,
    command_parser,
    file_settings,
)
from sts.errors import ConfigError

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
            top=options.top or (_USUAL_TOP if options.threshold is None else None),
            threshold=options.threshold,
            method=options.candidates,
            **file_settings(options),
        )
    if options.json:
        print_json(report.as_json())
    elif report.hits and not options.output:
        print_table(("rank", "similarity", "line", "text"), report.overview(), text_columns=4)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "search",
        "sts search [OPTIONS] FILE QUERY",
        "Find the texts of a file that are closest in meaning to a query.",
        _EXAMPLES,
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
    add_candidates_option(parser, "texts")
    add_worker_options(parser)
    add_file_options(parser)
    return parser

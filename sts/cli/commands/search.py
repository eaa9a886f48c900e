"""`sts search` finds the texts of a file or an index that best match a query."""

import argparse

from sts.cli.options import (
    add_candidates_option,
    add_file_options,
    add_model_option,
    add_second_file_options,
    add_worker_options,
    at_least,
    check_one_prints,
    chosen_cluster,
    command_parser,
    file_settings,
    second_source,
    source_from,
)
from sts.retrieval import TOP

_EXAMPLES = """examples:
  sts search tickets.csv "I cannot log in."
  sts search tickets.xlsx "I cannot log in." --threshold 3 --output matches.xlsx
  sts search faq-index --queries tickets.csv --top 3 --output answers.csv
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if (options.query is None) == (options.queries is None):
        parser.error("give either a QUERY or --queries FILE")
    check_one_prints(options, "json", "output")

    from sts.cli.output import print_json, print_table
    from sts.workflows.search import search_file

    job = search_file(
        source_from(options),
        second_source(options, "queries") or options.query,
        options.model,
        **{name: getattr(options, name) for name in ("top", "threshold", "candidates")},
        **file_settings(options),
    )
    with chosen_cluster(options), job as report:
        if options.json:
            print_json(report.as_json())
        for title, lines in () if options.json or options.output else report.overview():
            if lines or title:
                print_table(("rank", "similarity", "line", "text"), lines, title, text_columns=4)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "search",
        "sts search [OPTIONS] FILE_OR_INDEX (QUERY | --queries FILE)",
        "Find the texts of a file or an index that are closest in meaning to a query.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add(
        "file",
        metavar="FILE_OR_INDEX",
        help="a file with a text in each row, or a folder from `sts index`",
    )
    add("query", nargs="?", metavar="QUERY", help="in quotes; a whole sentence works best")
    add("--queries", metavar="FILE", help="a file with a query in each row")
    add_model_option(parser, usual="the index's own, or else ")
    add("--threshold", type=float, metavar="SCORE", help="the least score of a match")
    add(
        "--top",
        type=at_least(1),
        metavar="N",
        help=f"how many distinct texts (default: {TOP}, or all that reach --threshold)",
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
    add_second_file_options(parser, "queries", "the file of --queries", usual="detected")
    return parser

"""`sts match` gives each row of one file its best rows in another."""

import argparse
import logging

from sts.cli.options import (
    add_candidates_option,
    add_file_options,
    add_model_option,
    add_review_options,
    add_second_file_options,
    add_worker_options,
    at_least,
    check_one_prints,
    chosen_cluster,
    command_parser,
    file_settings,
    source_from,
)
from sts.retrieval import CHARACTERS

log = logging.getLogger(__name__)

_ROWS_SHOWN = 50
_EXAMPLES = """examples:
  sts match ours.csv theirs.csv --columns name --output matched.csv --html review.html
  sts match ours.csv theirs.xlsx --columns brand,name --right-columns title --one-to-one
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    check_one_prints(options, "json", "thresholds", "output")

    from sts.cli.output import print_counts, print_table
    from sts.workflows.match import match_files

    own = ("top", "threshold", "one_to_one", "characters", "html", "candidates", "neighbours")
    job = match_files(
        source_from(options),
        source_from(options, "right"),
        options.model,
        with_lower_pairs=options.thresholds,
        **{name: getattr(options, name) for name in own},
        **file_settings(options),
    )
    with chosen_cluster(options), job as report:
        if options.json:
            report.print_json()
        elif options.thresholds:
            print_counts(report.pairs.counts())
        elif not options.output:
            header = ("line", "match_line", "similarity", "text", "match")
            print_table(header, report.overview(_ROWS_SHOWN), text_columns=5)
            if (more := len(report) - _ROWS_SHOWN) > 0:
                log.info(f"{more:,} more row(s) not shown: use --output.")


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "match",
        "sts match [OPTIONS] LEFT RIGHT",
        "Give each row of one file its best rows in another, by meaning and by characters.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("file", metavar="LEFT", help="the rows that want a match; - is standard input")
    add("right", metavar="RIGHT", help="the rows to choose from")
    add_model_option(parser)
    add("--top", type=at_least(1), default=1, metavar="N", help="matches for a row (default: 1)")
    add("--threshold", type=float, metavar="SCORE", help="the least score of a match")
    add("--one-to-one", action="store_true", help="use each right row once at most")
    add(
        "--characters",
        type=float,
        default=CHARACTERS,
        metavar="SHARE",
        help="the weight of the characters in a score, beside the model (default: %(default)s)",
    )
    add(
        "--output",
        metavar="FILE",
        help="write the left rows with their matches as csv, tsv, xlsx, jsonl or parquet; - prints",
    )
    add("--json", action="store_true", help="print those rows as JSON")
    add_candidates_option(parser, "pairs", "both")
    add_review_options(parser)
    add_worker_options(parser)
    add_file_options(parser)
    add_second_file_options(parser, "right", "the right file")
    return parser

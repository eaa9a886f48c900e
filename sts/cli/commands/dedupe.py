"""`sts dedupe` finds the texts of a file that say the same."""

import argparse
import logging
from typing import TYPE_CHECKING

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
    second_source,
    source_from,
)
from sts.retrieval import REMOVALS
from sts.text.display import counted

if TYPE_CHECKING:
    from sts.workflows.dedupe import DuplicateReport

log = logging.getLogger(__name__)

_CLUSTERS_SHOWN = 20
_EXAMPLES = """examples:
  sts dedupe tickets.csv
  sts dedupe tickets.xlsx --columns subject,body --keep longest --kept clean.xlsx --html review.html
  sts dedupe train.jsonl --against test.jsonl --kept unleaked.jsonl
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    prints = check_one_prints(options, "json", "thresholds", "output", "kept", "pairs")

    from sts.cli.output import print_counts, print_json
    from sts.workflows.dedupe import dedupe_file

    own = (
        "threshold",
        "remove",
        "keep",
        "chains",
        "kept",
        "pairs",
        "html",
        "top",
        "candidates",
        "neighbours",
    )
    job = dedupe_file(
        source_from(options),
        options.model,
        against=second_source(options, "against"),
        with_lower_pairs=options.thresholds,
        **{name: getattr(options, name) for name in own},
        **file_settings(options),
    )
    shown = options.top or _CLUSTERS_SHOWN
    with chosen_cluster(options), job as report:
        if options.json:
            print_json(report.as_json(options.top))
            if options.top and report.pair_count > options.top:
                log.warning(f"The JSON lists only {shown:,} pairs, and as many clusters at most.")
        elif options.thresholds:
            print_counts(report.pairs.counts())
        elif not prints:
            _print_overview(report, shown)


def _print_overview(report: "DuplicateReport", most: int) -> None:
    from sts.cli.output import print_table

    if lines := report.overview(most):
        print_table(("cluster", "line", "closest", "similarity", "text"), lines, text_columns=5)
    if doubts := report.doubts(most):
        if lines:
            print()
        header = ("line", "similar to", "similarity", "differs", "text")
        print_table(header, doubts, title="Doubtful, and kept", text_columns=5)
    for noun, found in (("cluster", report.clusters), ("doubtful row", report.doubtful)):
        if len(found) > most:
            more = counted(len(found) - most, f"more {noun}")
            log.info(f"{more} not shown: raise --top, or use --output.")


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "dedupe",
        "sts dedupe [OPTIONS] FILE",
        "Find the rows of a file that say the same as a row that is kept.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="with a text in each row; - is standard input")
    add_model_option(parser)
    add(
        "--threshold",
        type=float,
        metavar="SCORE",
        help="the least score of a similar row (default: 4 of 5, the same share of another "
        "scale, or a yes/no model's own)",
    )
    add(
        "--remove",
        choices=REMOVALS,
        default="same",
        help="remove the rows whose verdict is same, and keep the doubtful ones (the default); or "
        "remove all that are similar, to thin out data",
    )
    add(
        "--keep",
        default="first",
        metavar="RULE",
        help="the row to prefer: first (the default), last, longest, max:COLUMN or min:COLUMN",
    )
    add("--chains", action="store_true", help="keep one of all that a chain of duplicates joins")
    add("--against", metavar="FILE", help="mark only the rows that are in this file too")
    add(
        "--top",
        type=at_least(1),
        metavar="N",
        help=f"list only the N largest clusters and closest pairs (default: {_CLUSTERS_SHOWN} "
        "clusters in the printed table, and all elsewhere)",
    )
    add(
        "--output",
        metavar="FILE",
        help="write every row, with what was found, as csv, tsv, xlsx, jsonl or parquet; - prints",
    )
    add("--kept", metavar="FILE", help="write only the kept rows; - prints")
    add("--pairs", metavar="FILE", help="write the pairs, with scores and verdicts; - prints")
    add("--json", action="store_true", help="print clusters and pairs as JSON")
    add_candidates_option(parser, "pairs")
    add_review_options(parser)
    add_worker_options(parser)
    add_file_options(parser)
    add_second_file_options(parser, "against", "the file of --against")
    return parser

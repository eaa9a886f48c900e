"""`sts dedupe` finds the texts of a file that say the same."""

import argparse
import logging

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
from sts.retrieval import NEIGHBOURS

log = logging.getLogger(__name__)

_CLUSTERS_SHOWN = 20
_EXAMPLES = """examples:
  sts dedupe tickets.csv
  sts dedupe tickets.xlsx --columns subject --output clustered.xlsx --pairs pairs.xlsx
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    printed = [options.output, options.pairs].count("-")
    if options.json + printed > 1:
        raise ConfigError("Only one of --json, `--output -` and `--pairs -` can print.")

    from sts.cli.output import print_json, print_table
    from sts.workflows.dedupe import dedupe_file

    with chosen_cluster(options):
        report = dedupe_file(
            options.file,
            pairs=options.pairs,
            top=options.top,
            threshold=options.threshold,
            method=options.candidates,
            neighbours=options.neighbours,
            **file_settings(options),
        )
    shown = options.top or _CLUSTERS_SHOWN
    if options.json:
        print_json(report.as_json(options.top))
        if options.top and len(report.found.pairs) > options.top:
            log.warning(f"The JSON lists only {options.top:,} pairs, and as many clusters at most.")
    elif not printed and (lines := report.overview(shown)):
        print_table(("cluster", "line", "closest", "similarity", "text"), lines, text_columns=5)
        if (more := len(report.found.clusters) - shown) > 0:
            log.info(f"{more:,} more cluster(s) not shown: raise --top, or use --output.")
    report.log_summary()


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "dedupe",
        "sts dedupe [OPTIONS] FILE",
        "Find the texts of a file that say the same, as pairs and as clusters.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="with one column of text; - is standard input")
    add_model_option(parser)
    add(
        "--threshold",
        type=float,
        metavar="SCORE",
        help="the least score of a duplicate (default: 4 of 5, the same share of another scale, "
        "or a yes/no model's own)",
    )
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
        help="write every row, with its cluster, as csv, tsv, xlsx, jsonl or parquet; - prints",
    )
    add("--pairs", metavar="FILE", help="write the pairs, with their scores; - prints")
    add("--json", action="store_true", help="print clusters and pairs as JSON")
    add_candidates_option(parser, "pairs")
    add(
        "--neighbours",
        type=at_least(1),
        default=NEIGHBOURS,
        metavar="N",
        help="candidates for each text (default: %(default)s)",
    )
    add_worker_options(parser)
    add_file_options(parser)
    return parser

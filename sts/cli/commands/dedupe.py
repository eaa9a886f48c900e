"""`sts dedupe`: find the texts of a file that say the same."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    at_least,
    chosen_cluster,
    layout_from,
    model_from,
)
from sts.errors import ConfigError
from sts.retrieval import METHODS, NEIGHBOURS

if TYPE_CHECKING:
    from sts.retrieval.duplicate_report import DuplicateReport

log = logging.getLogger(__name__)

_CLUSTERS_SHOWN = 20
_EXAMPLES = """examples:
  sts dedupe tickets.csv
  sts dedupe tickets.xlsx --columns subject --output clustered.xlsx --pairs pairs.xlsx
"""


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)

    from sts.cli.output import print_json
    from sts.data.tables.table import open_table
    from sts.data.tables.writing import check_fits
    from sts.retrieval.duplicate_report import DuplicateReport
    from sts.retrieval.duplicates import find_duplicates

    _check(options)
    with (
        chosen_cluster(options),
        open_table(options.file, layout_from(options), texts=1) as table,
    ):
        check_fits(options.output, table)
        model = model_from(options)
        found = find_duplicates(
            model,
            (row.texts[0] for row in table),
            threshold=options.threshold,
            method=options.candidates,
            neighbours=options.neighbours,
            workers=options.workers,
        )
        report = DuplicateReport(table, found, model.scale)
        if options.output:
            report.write_rows(options.output)
        if options.pairs:
            report.write_pairs(options.pairs, options.top)
        if options.json:
            print_json(report.as_json(options.top))
        elif "-" not in (options.output, options.pairs):
            _print_clusters(report, options.top or _CLUSTERS_SHOWN)
        report.log_summary()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts dedupe",
        usage="sts dedupe [OPTIONS] FILE",
        description="Find the texts of a file that say the same, as pairs and as clusters.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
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
    add(
        "--candidates",
        choices=METHODS,
        default="auto",
        help="how to find the pairs that the model scores (default: all in a small file, "
        "else embedding if the model has an encoder, else tfidf)",
    )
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


def _check(options: argparse.Namespace) -> None:
    from sts.data.tables.writing import check_target

    targets = [target for target in (options.output, options.pairs) if target is not None]
    if options.json + targets.count("-") > 1:
        raise ConfigError("Only one of --json, `--output -` and `--pairs -` can print.")
    if len({Path(target).expanduser().resolve() for target in targets}) < len(targets):
        raise ConfigError("--output and --pairs need a file each.")
    check_target("--output", options.output, options.file)
    check_target("--pairs", options.pairs, options.file)


def _print_clusters(report: "DuplicateReport", most: int) -> None:
    from sts.cli.output import print_table

    if lines := report.overview(most):
        print_table(("cluster", "line", "closest", "similarity", "text"), lines, text_columns=5)
    if (more := len(report.found.clusters) - most) > 0:
        log.info("%s more cluster(s) not shown: raise --top, or use --output.", f"{more:,}")

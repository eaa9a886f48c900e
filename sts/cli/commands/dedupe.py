"""`sts dedupe` finds the rows of a file that say the same."""

import argparse
import logging
from dataclasses import replace

from sts.cli.options import (
    add_candidates_option,
    add_file_options,
    add_model_option,
    add_review_options,
    add_rule_options,
    add_second_file_options,
    add_worker_options,
    at_least,
    check_one_prints,
    chosen_cluster,
    command_parser,
    decisions_file,
    input_file,
    loading_unless_records,
    second_file,
)
from sts.retrieval import REMOVALS

log = logging.getLogger(__name__)

_CLUSTERS_SHOWN = 20
_EXAMPLES = """examples:
  sts dedupe tickets.csv
  sts dedupe tickets.xlsx --columns subject,body --keep longest --kept clean.xlsx --html review.html
  sts dedupe tickets.xlsx --columns subject,body --decisions decisions.csv --kept clean.xlsx
  sts dedupe people.csv --records --id number --equal country --output linked.csv
  sts dedupe train.jsonl --against test.jsonl --kept unleaked.jsonl
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    prints = check_one_prints(options, "json", "thresholds", "output", "kept", "pairs")
    file, against = input_file(options), second_file(options, "against")

    from sts.data.tables.targets import check_fits, check_targets
    from sts.tasks.rows.files import open_files

    targets = {f"--{name}": getattr(options, name) for name in ("output", "kept", "pairs", "html")}
    check_targets(targets, file.path, against and against.path, options.decisions)
    with (
        chosen_cluster(options),
        loading_unless_records(options) as load,
        open_files(file, against, records=options.records) as files,
    ):
        rows, others = files[0], files[-1]
        for target in (options.output, options.kept):
            check_fits(target, rows.table)
        for each in files:
            check_fits(options.pairs, each.table, whole=False)

        # These take seconds to import, which a mistake in a file should not wait for.
        from sts.cli.output import print_counts, print_json
        from sts.cli.reports.duplicates import DuplicateReport
        from sts.cli.review import write_review
        from sts.tasks.compared import compared_rows
        from sts.tasks.dedupe import duplicate_search, find_duplicates
        from sts.tasks.review.pairs import FoundPairs, lowest_reviewed

        rules = options.equal, options.near, decisions_file(options)
        compared = compared_rows(rows, others if against else None, *rules, skips_placeholders=True)
        model = load()
        search = duplicate_search(
            model, options.threshold, options.remove, None, options.candidates, options.neighbours
        )
        if options.html or options.thresholds:
            lowest = lowest_reviewed(search.threshold, search.scale)
            search = replace(search, lowest=min(search.lowest, lowest))
        with compared.job("dedupe", model, options.workers) as job:
            found = find_duplicates(job, compared, search, options.keep, options.chains)
            report, guard = DuplicateReport(found, rows, others), options.formula_guard
            pairs = FoundPairs(found.pairs, rows, others, search.scale, search.threshold)
            if options.output:
                rows.write(options.output, found.every_row(), guard)
            if options.kept:
                rows.write(options.kept, found.kept_rows(), guard)
            if options.pairs:
                paired = found.paired_rows(report.pairs_listed(options.top, "--pairs"))
                rows.write(options.pairs, paired, guard, needs_header=True)
            if options.html:
                write_review(_parser(), options, found, files)
            if options.json:
                print_json(report.as_json(options.top))
            elif options.thresholds:
                print_counts(pairs.counts())
            elif not prints:
                report.print_overview(options.top or _CLUSTERS_SHOWN)
        report.log_search()
    log.info(report.closing_line(options.output, options.kept, options.html))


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
        "scale, a yes/no model's own, or 2.5 for records)",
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
    add_rule_options(parser, "against")
    add_worker_options(parser)
    add_file_options(parser)
    add_second_file_options(parser, "against", "the file of --against")
    return parser

"""`sts match` gives each row of one file its best rows in another."""

import argparse
import logging
from typing import TYPE_CHECKING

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
)
from sts.model import RETRIEVAL_MODEL
from sts.retrieval import CHARACTERS
from sts.wording import counted

if TYPE_CHECKING:
    from sts.tasks.match import Matches
    from sts.tasks.rows.files import FileRows

log = logging.getLogger(__name__)

_ROWS_SHOWN = 50
_EXAMPLES = """examples:
  sts match ours.csv theirs.csv --columns name --output matched.csv --html review.html
  sts match ours.csv theirs.xlsx --columns brand,name --right-columns title --one-to-one
  sts match ours.csv theirs.csv --columns name --equal year --near price:5% --id code
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    check_one_prints(options, "json", "thresholds", "output")
    files = input_file(options), input_file(options, "right")

    from sts.data.tables.targets import check_fits, check_targets
    from sts.tasks.rows.files import open_files

    targets = {"--output": options.output, "--html": options.html}
    check_targets(targets, *(file.path for file in files), options.decisions)
    with (
        chosen_cluster(options),
        loading_unless_records(options) as load,
        open_files(*files, records=options.records) as (left, right),
    ):
        check_fits(options.output, left.table)
        check_fits(options.output, right.table, whole=False)

        # These take seconds to import, which a mistake in a file should not wait for.
        from sts.cli.output import print_counts
        from sts.cli.review import write_review
        from sts.tasks.compared import compared_rows
        from sts.tasks.match import find_matches, scale_and_threshold
        from sts.tasks.review.pairs import FoundPairs, lowest_reviewed

        rules = options.equal, options.near, decisions_file(options)
        compared = compared_rows(left, right, *rules, skips_placeholders=False)
        model, is_reviewed = load(), options.html or options.thresholds
        scale, threshold = scale_and_threshold(model, options.threshold)
        lowest = lowest_reviewed(threshold, scale) if is_reviewed else None
        own = ("top", "threshold", "one_to_one", "characters", "candidates", "neighbours")
        with compared.job("match", model, options.workers) as job:
            settings = {name: getattr(options, name) for name in own}
            found = find_matches(job, compared, pairs_from=lowest, **settings)
            pairs = FoundPairs(found.pairs, left, right, scale, threshold)
            if options.output:
                left.write(options.output, found.joined_rows(), options.formula_guard)
            if options.html:
                write_review(_parser(), options, found, [left, right])
            if options.json:
                left.print_json(found.joined_rows())
            elif options.thresholds:
                print_counts(pairs.counts())
            elif not options.output:
                _print_overview(found, left, right)
        _log_summary(found, left)


def _print_overview(found: "Matches", left: "FileRows", right: "FileRows") -> None:
    from sts.cli.output import print_table

    lines = (
        (
            str(left.labels[at]),
            str(right.labels[other]),
            f"{score:.2f}",
            left.shown(at),
            right.shown(other),
        )
        if other >= 0
        else (str(left.labels[at]), "", "", left.shown(at), "")
        for at, other, score in found.links[:_ROWS_SHOWN].tolist()
    )
    header = (left.label, f"match_{right.label}", "similarity", "text", "match")
    print_table(header, lines, text_columns=5)
    if (more := len(found.links) - _ROWS_SHOWN) > 0:
        log.info(f"{counted(more, 'more row')} not shown: use --output.")


def _log_summary(found: "Matches", left: "FileRows") -> None:
    from sts.cli.reports.fields import log_fields

    log_fields(found)
    scale, threshold = found.scale, found.threshold
    matched = len(set(found.links["first"][found.links["second"] >= 0].tolist()))
    least, method = (
        "" if threshold is None else f" with at least {threshold:.4g}",
        found.about["candidates"],
    )
    log.info(
        f"Matched {matched:,} of {counted(len(left.texts), 'row')}{least} on the scale {scale}. "
        f"Scored {counted(found.about['scored'], 'pair')} of distinct texts "
        f"({method if method == 'all' else f'found by {method}'}).{left.notes.summary()}"
    )
    if threshold is None:
        log.info("Without --threshold, a row gets its best match, however poor that is.")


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
    add_model_option(parser, model=RETRIEVAL_MODEL)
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
    add_rule_options(parser, "right")
    add_worker_options(parser)
    add_file_options(parser)
    add_second_file_options(parser, "right", "the right file")
    return parser

"""`sts threshold` helps to choose the score from which two texts count as the same."""

import argparse

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    chosen_cluster,
    command_parser,
    input_file,
    join_negative_values,
)

_EXAMPLES = """examples:
  sts threshold decisions.csv
  sts threshold labelled.csv --model balanced --precision 0.95
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(join_negative_values(arguments))

    from sts.cli.output import print_counts, print_cuts, print_json
    from sts.tasks.threshold import threshold_report

    own = {name: getattr(options, name) for name in ("scores", "yes_from", "precision", "workers")}
    with chosen_cluster(options):
        report = threshold_report(input_file(options), options.model, **own)
    if options.json:
        print_json(report.as_json())
        return
    if report.counts:
        print_counts(report.counts)
    else:
        print_cuts(report.cuts)
    print(report.verdict)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "threshold",
        "sts threshold [OPTIONS] FILE",
        "Report precision and recall by threshold on labelled pairs, and recommend one. Without "
        "labels, count the pairs at each threshold.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="two columns of text, and yes or no; - is standard input")
    add_model_option(parser, usual="the file's own scores, or else ")
    add("--scores", metavar="COLUMN", help="the column of scores, if any (default: prediction)")
    add("--yes-from", type=float, metavar="LABEL", help="the least graded label that means yes")
    add(
        "--precision",
        type=float,
        metavar="SHARE",
        help="recommend the most recall at this precision, in place of the best F1",
    )
    add("--json", action="store_true", help="print the report as JSON")
    add_worker_options(parser)
    add_file_options(parser, labelled=True)
    return parser

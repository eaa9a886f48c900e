"""`sts score`: score two texts, or every row of a file."""

import argparse
import json
import logging
import re
from collections.abc import Iterable, Sequence
from itertools import tee
from typing import TYPE_CHECKING, Any

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    chosen_cluster,
    layout_from,
    model_from,
)
from sts.errors import ConfigError

if TYPE_CHECKING:
    from sts.data.tables.table import Table
    from sts.model.scoring import Scorer

log = logging.getLogger(__name__)

_USUAL_LEVEL = "0.9"
_LEVEL = re.compile(r"(\d+\.?\d*|\.\d+)%?")
_EXAMPLES = """examples:
  sts score "The cat sleeps." "A cat is asleep."
  sts score --input pairs.xlsx --output scored.xlsx
  sts score --input answers.csv --columns answer --reference "Plants make sugar from light."
"""


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(_with_level(arguments))
    _check(options)
    with chosen_cluster(options):
        if options.input is None:
            _score_texts(options)
        else:
            _score_file(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts score",
        usage="sts score [OPTIONS] TEXT TEXT\n       sts score [OPTIONS] --input FILE",
        description="Score how alike texts are in meaning: with a ready model, from 0 to 5.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("texts", nargs="*", metavar="TEXT", help="two texts, or one with --reference")
    add_model_option(parser)
    add("--input", metavar="FILE", help="score each row; - is standard input")
    add(
        "--output", metavar="FILE", help="csv, tsv, xlsx, jsonl or parquet; default: print the rows"
    )
    add(
        "--reference",
        action="append",
        default=[],
        metavar="TEXT",
        help="score one column against this text; if repeated, the best match counts",
    )
    add(
        "--interval",
        nargs="?",
        type=_level,
        metavar="LEVEL",
        help=f"add bounds that hold this share of people's scores (default: {_USUAL_LEVEL})",
    )
    add("--json", action="store_true", help="print JSON")
    add_worker_options(parser)
    add_file_options(parser)
    return parser


def _with_level(arguments: list[str]) -> list[str]:
    """Left to itself, argparse would take the text after a bare `--interval` for the level."""
    filled = list(arguments)
    for position, (argument, following) in enumerate(
        zip(arguments, [*arguments, ""][1:], strict=True)
    ):
        if argument == "--":
            break
        is_flag = len(argument) > len("--in") and "--interval".startswith(argument)
        if is_flag and not _LEVEL.fullmatch(following):
            filled[position] = f"--interval={_USUAL_LEVEL}"
    return filled


def _level(text: str) -> float:
    level = float(text.removesuffix("%")) if _LEVEL.fullmatch(text) else 0.0
    level /= 100 if text.endswith("%") or level >= 50 else 1
    if not 0 < level < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a level such as 0.9 or 90%")
    return level


def _check(options: argparse.Namespace) -> None:
    if not all(map(str.strip, options.reference)):
        raise ConfigError("A --reference is blank.")
    if options.input is not None:
        if options.texts:
            raise ConfigError(
                f"Give texts or --input, not both: {options.texts[0]!r} is left over."
            )
        if options.json and options.output not in (None, "-"):
            raise ConfigError("--json prints. For JSON in a file, end --output in .jsonl instead.")
    elif len(options.texts) != (1 if options.reference else 2):
        raise ConfigError(
            "Give two texts, each in quotes; one text and --reference; or a file as --input FILE."
        )
    elif options.output or options.columns:
        raise ConfigError("--output and --columns go with --input.")


def _scorer(options: argparse.Namespace) -> "Scorer":
    model = model_from(options, [*options.texts, *options.reference])

    from sts.model.scoring import Scorer

    return Scorer(model, options.reference, options.interval, options.workers)


def _score_texts(options: argparse.Namespace) -> None:
    scorer = _scorer(options)
    (values,) = scorer.results([options.texts], 1)
    result = dict(zip(scorer.names, values, strict=True))
    if options.json:
        print(json.dumps(result | {"scale": scorer.model.scale}))
        return
    # Standard output holds numbers alone, for scripts.
    print(*(f"{value:.4f}" for value in values if isinstance(value, float)), sep="\t", flush=True)
    if "decision" in result:
        log.info("Decision: %s (yes from %.4f)", result["decision"], scorer.model.threshold)
    if "best_reference" in result:
        log.info("Best reference: %s", result["best_reference"])


def _score_file(options: argparse.Namespace) -> None:
    from sts.data.tables.table import open_table
    from sts.data.tables.writing import (
        check_fits,
        check_target,
        print_json_array,
        target_file,
        write_table,
    )

    check_target("--output", options.output, options.input)
    with open_table(options.input, layout_from(options), 1 if options.reference else 2) as table:
        check_fits(options.output, table)
        scorer = _scorer(options)
        names, rows = (*table.names, *scorer.names), _scored_rows(table, scorer)
        if options.json:
            print_json_array(names, rows, like=table)
        else:
            write_table(options.output, names, rows, like=table)
        where = f" into {options.output}" if target_file(options.output) else ""
        log.info(
            "Scored %s row(s) on the scale %s%s.", f"{len(table):,}", scorer.model.scale, where
        )


def _scored_rows(table: "Table", scorer: "Scorer") -> Iterable[Sequence[Any]]:
    rows, ahead = tee(table)
    results = scorer.results((row.texts for row in ahead), len(table))
    return ((*row.cells, *result) for result, row in zip(results, rows, strict=True))

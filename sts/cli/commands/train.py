"""`sts train`: fit a model to the user's own labelled pairs."""

import argparse
import logging
import tempfile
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
from sts.errors import ConfigError, DataError
from sts.parallel.launch import Launch

if TYPE_CHECKING:
    from sts.data.pairs import PairSet

log = logging.getLogger(__name__)

_USUAL_FOLDS = 5
_FEWEST_PAIRS_PER_FOLD = 10


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)

    from sts.data.tables.reading import read_pairs
    from sts.model.storage import check_destination

    with chosen_cluster(options):
        check_destination(options.output)
        pairs = read_pairs(options.file, layout_from(options)).scored()
        _check_labels(pairs)
        _train(options, pairs, _folds(pairs, options.folds))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts train",
        usage="sts train [OPTIONS] FILE --output DIR",
        description="Fit a model to your own pairs, on the scale of their labels, and compare it "
        "with the ready model by cross-validation.",
        epilog="example: sts train graded.xlsx --label mark --group question --output grader",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="two columns of text, and one of scores or of yes and no")
    add("--output", type=_folder, required=True, metavar="DIR", help="the new model's folder")
    add_model_option(parser, "the model to start from")
    add("--folds", type=at_least(2), metavar="N", help=f"default: up to {_USUAL_FOLDS}")
    add("--seed", type=at_least(0), default=0, metavar="N", help="of the folds (default: 0)")
    add_worker_options(parser)
    add(
        "--no-tracking",
        dest="tracking",
        action="store_false",
        help="keep no run in MLflow, and so no copy of your texts",
    )
    add("--json", action="store_true", help="print the results as JSON")
    add_file_options(parser, labelled=True)
    return parser


def _folder(text: str) -> Path:
    return Path(text).expanduser()


def _check_labels(pairs: "PairSet") -> None:
    if len(pairs) < 2 * _FEWEST_PAIRS_PER_FOLD:
        raise DataError(
            f"{pairs.source} has {len(pairs)} pair(s) with a score, and training needs "
            f"{2 * _FEWEST_PAIRS_PER_FOLD}. "
            + ("A hundred or more is better." if len(pairs) else "Name the column with --label.")
        )
    if pairs.gold.min() == pairs.gold.max():
        raise DataError(
            f"Every score in {pairs.source} is {pairs.gold[0]:g}, which leaves nothing to learn. "
            "Is --label the right column?"
        )


def _folds(pairs: "PairSet", wanted: int | None) -> int:
    from sts.runner.fitting import fold_groups

    groups = int(fold_groups([pairs]).max()) + 1
    most = min(groups, len(pairs) // _FEWEST_PAIRS_PER_FOLD)
    parts = f"{groups:,} {'separate group(s) of --group' if pairs.groups else 'distinct pair(s)'}"
    if most < 2:
        raise DataError(f"{pairs.source} has {parts}, and cross-validation needs two.")
    if wanted and wanted > most:
        raise ConfigError(
            f"--folds can be {most} at most: there are {parts}, and a fold needs about "
            f"{_FEWEST_PAIRS_PER_FOLD} pairs."
        )
    return wanted or min(most, _USUAL_FOLDS)


def _train(options: argparse.Namespace, pairs: "PairSet", folds: int) -> None:
    start = model_from(options)

    from sts.analysis.adaptation import adaptation_spec, compare_with_start
    from sts.cli.train_summary import TrainSummary
    from sts.runner.protocol import POOLED
    from sts.tracking.entries import log_metrics
    from sts.tracking.runs import open_destination, run_and_save

    Launch.begin()
    spec = adaptation_spec(
        start,
        pairs,
        start_name=options.model,
        folds=folds,
        seed=options.seed,
        workers=options.workers,
    )
    destination = open_destination() if options.tracking else None
    # MLflow keeps its own copy of the run's folder.
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        record, run_id = run_and_save(spec, Path(folder), destination)
    if record.leaks:
        message = "%s was itself trained on %d of these pairs, which flatters both models' figures."
        log.warning(message, options.model, sum(record.leaks.values()))
    model = record.models[POOLED]
    model.save(options.output)
    trained, ready = compare_with_start(start, spec, record)
    summary = TrainSummary(model, options.output, options.model, folds, trained, ready, run_id)
    if destination and run_id:
        log_metrics(destination.store, run_id, summary.metrics())
    summary.show(as_json=options.json)
    log.info("Saved in %s%s", options.output, f" and as MLflow run {run_id}" if run_id else "")

"""Fits a model to labelled pairs, and says whether that has helped."""

import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sts.data.pairs import PairSet
from sts.data.tables.layout import Layout
from sts.errors import ConfigError, DataError
from sts.model.storage import check_destination
from sts.parallel.launch import Launch
from sts.workflows.models import as_model

if TYPE_CHECKING:
    from sts.analysis.adaptation import Performance
    from sts.evaluation.paired import Estimate
    from sts.model.model import Model

log = logging.getLogger(__name__)

MEASURE_TITLES = {
    "pearson": "r",
    "spearman": "Spearman",
    "accuracy": "accuracy",
    "f1": "F1",
    "f1_no": "F1 of no",
}
_USUAL_FOLDS, _FOLDS_WITH_TUNING = 5, 3
_FEWEST_PAIRS_PER_FOLD = 10


@dataclass(frozen=True)
class Training:
    """Holds a new model, and how it compares with the model that it started from.

    Attributes:
        model: The new model.
        folder: Where it was saved, if it was.
        start_name: The model that it started from.
        pairs: The labelled pairs.
        folds: The number of folds of the comparison.
        measure: The measure that suits the labels, as a key of `MEASURE_TITLES`.
        trained: The new model's performance, out of fold.
        start: The starting model's performance on the same pairs.
        run_id: The MLflow run, if one was kept.
        plain: If a transformer was tuned, the performance of training without it in those folds.
    """

    model: "Model"
    folder: Path | None
    start_name: str
    pairs: PairSet
    folds: int
    measure: str
    trained: "Performance"
    start: "Performance"
    run_id: str | None
    plain: "Performance | None" = None

    def gains(self, over: "Performance") -> dict[str, "Estimate"]:
        """Return by how much the new model is ahead of another on each measure."""
        return {name: own - over.measures[name] for name, own in self.trained.measures.items()}

    @property
    def verdict(self) -> str:
        """Return a sentence that says whether the new model beats its start, by `measure`."""
        gain, title = self.gains(self.start)[self.measure], MEASURE_TITLES[self.measure]
        if gain.undefined:
            return f"{title} is undefined: {gain.undefined}."
        if self.model.learner.penalty_ is None and not self.plain:
            return f"This is {self.start_name} on your scale: no correction was sure to help."
        change = self._change(gain)
        if gain.interval.low > 0:
            return f"The new model is better than {self.start_name} on your pairs: {change}."
        if gain.interval.high < 0:
            return f"The new model is worse than {self.start_name} on your pairs: {change}."
        return f"These pairs cannot tell the two models apart: {change}."

    @property
    def tuning_verdict(self) -> str | None:
        """Return a sentence that says whether tuning beat the plain head, if there was any."""
        if not self.plain:
            return None
        gain = self.gains(self.plain)[self.measure]
        if gain.undefined:
            return f"Tuning cannot be compared with the plain head: {gain.undefined}."
        change, advice = self._change(gain), "Without --tune, you get a quicker model."
        if gain.interval.low > 0:
            return f"Tuning beat the plain head: {change}."
        if gain.interval.high < 0:
            return f"Tuning was worse than the plain head: {change}. {advice}"
        return f"Tuning did not clearly beat the plain head: {change}. {advice}"

    def _change(self, gain: "Estimate") -> str:
        from sts.analysis.formatting import figure, interval

        title = MEASURE_TITLES[self.measure]
        return f"{title} {figure(gain.value, signed=True)} {interval(gain.interval, signed=True)}"

    def as_json(self) -> dict[str, Any]:
        """Return the report as JSON values."""
        from sts.analysis.adaptation import flattened

        report = {
            "model": self.folder and str(self.folder),
            "run_id": self.run_id,
            "pairs": len(self.pairs),
            "scale": self.model.scale,
            "folds": self.folds,
            "threshold": self.model.threshold,
            "trained": self.trained.figures(),
            "start": {"model": self.start_name, **self.start.figures()},
            "start_edition": self.model.start_edition,
            "gain": flattened(self.gains(self.start)),
            "measure": self.measure,
            "verdict": self.verdict,
        }
        if self.plain:
            report["plain"] = self.plain.figures()
            report["tuning_gain"] = flattened(self.gains(self.plain))
            report["tuning_verdict"] = self.tuning_verdict
        return report


def train_on(
    read: Callable[[], PairSet],
    model: "str | Path | Model",
    layout: Layout,
    *,
    output: Path | None,
    folds: int | None = None,
    seed: int = 0,
    workers: int = -1,
    tracking: bool = True,
    tune: str | None = None,
) -> Training:
    """Fit a model to labelled pairs, save it, and compare it with its start.

    Args:
        read: Gives the pairs. It is called once the folder is known to be fit.
        model: The model to start from, or what `sts.load` takes.
        layout: How the pairs and their labels are read.
        output: The new model's folder, if it is to be saved.
        folds: The number of folds; by default five, or three with `tune`, as the pairs allow.
        seed: Decides the folds.
        workers: The number of processes; -1 is as many as pay off.
        tracking: Whether to keep the run, with a copy of the texts, in MLflow.
        tune: A transformer to tune as well: a saved model that has one, or a pretrained model.

    Returns:
        The new model and the comparison.

    Raises:
        StsError: If the file, its labels or the folder will not do. This is found before the work.
    """
    if output:
        check_destination(output)
    pairs = read().scored()
    _check_labels(pairs, layout)

    # These take seconds to import, which a mistake in the file should not wait for.
    from sts.analysis.adaptation import adaptation_spec, compare_with_start, deciding_measure
    from sts.runner import run
    from sts.runner.protocol import POOLED
    from sts.tracking.runs import TrackedRun, open_destination, run_and_save
    from sts.workflows.tune import with_tuning

    folds = fold_count(pairs, folds, _FOLDS_WITH_TUNING if tune else _USUAL_FOLDS)
    start = replace(as_model(model), max_characters=layout.max_characters)
    name = str(model) if isinstance(model, str | Path) else start.edition or "the given model"
    spec = adaptation_spec(start, pairs, start_name=name, folds=folds, seed=seed, workers=workers)
    plain_spec, spec = spec, with_tuning(spec, tune) if tune else spec
    Launch.begin()
    destination = open_destination() if tracking else None
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:  # MLflow keeps its own copy.
        record, run_id = run_and_save(spec, Path(folder), destination)
    if output:
        record.models[POOLED].save(output)

    measure = deciding_measure(pairs, are_ranks=bool(layout.classes))
    trained, ready = compare_with_start(start, spec, record, measure)
    plain = compare_with_start(start, plain_spec, run(plain_spec), measure)[0] if tune else None
    if record.leaks:
        message = "%s was itself trained on %d of these pairs, which flatters both models' figures."
        log.warning(message, name, sum(record.leaks.values()))
    if ready.measures["pearson"].interval.high < 0:
        log.warning(
            "Your labels fall as texts grow more alike, but identical texts always get the top "
            "of the scale. Turn the labels round."
        )
    elif trained.measures["pearson"].interval.low <= 0:
        log.warning(
            "These labels show no clear link with how alike the texts are. Is %s the right column?",
            layout.option("label"),
        )
    if destination and run_id:
        sides = {"trained": trained, "start": ready} | ({"plain": plain} if plain else {})
        metrics = {
            f"cv_{side}/{title}": value
            for side, performance in sides.items()
            for title, value in performance.figures().items()
        }
        TrackedRun(destination.store, run_id).log_metrics(metrics)
    return Training(
        record.models[POOLED], output, name, pairs, folds, measure, trained, ready, run_id, plain
    )


def _check_labels(pairs: PairSet, layout: Layout) -> None:
    if len(pairs) < 2 * _FEWEST_PAIRS_PER_FOLD:
        naming = f"Name the column of labels with {layout.option('label')}."
        raise DataError(
            f"{pairs.source} has {len(pairs)} pair(s) with a score, and training needs "
            f"{2 * _FEWEST_PAIRS_PER_FOLD}. {'A hundred or more is better.' if pairs else naming}"
        )
    if pairs.gold.min() == pairs.gold.max():
        raise DataError(
            f"Every score in {pairs.source} is {pairs.gold[0]:g}, which leaves nothing to learn. "
            f"Is {layout.option('label')} the right column? If a blank means no, give the label "
            f"that means yes with {layout.option('positive')}."
        )


def fold_count(pairs: PairSet, wanted: int | None = None, usual: int = _USUAL_FOLDS) -> int:
    """Return the number of folds: `wanted`, or else up to `usual`, as the pairs allow."""
    from sts.runner.fitting import fold_groups

    groups = int(fold_groups([pairs]).max()) + 1
    most = min(groups, len(pairs) // _FEWEST_PAIRS_PER_FOLD)
    parts = f"{groups:,} {'separate group(s) of --group' if pairs.groups else 'distinct pair(s)'}"
    if most < 2:
        needed = "two" if groups < 2 else f"{2 * _FEWEST_PAIRS_PER_FOLD} pairs"
        raise DataError(f"{pairs.source} has {parts}, and cross-validation needs {needed}.")
    if wanted and wanted > most:
        raise ConfigError(
            f"--folds can be {most} at most: there are {parts}, and a fold needs about "
            f"{_FEWEST_PAIRS_PER_FOLD} pairs."
        )
    return wanted or min(most, usual)

"""What `sts train` reports."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sts.analysis.adaptation import Performance
from sts.analysis.formatting import figure, interval
from sts.cli.output import print_json, print_table
from sts.evaluation.paired import Estimate
from sts.model.model import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainSummary:
    model: Model
    folder: Path
    start_name: str
    folds: int
    trained: Performance
    start: Performance
    run_id: str | None

    @property
    def gain(self) -> Estimate:
        return self.trained.pearson - self.start.pearson

    def metrics(self) -> dict[str, float]:
        return {
            f"cv_{side}/{name}": value
            for side, performance in (("trained", self.trained), ("start", self.start))
            for name, value in _figures(performance).items()
        }

    def show(self, as_json: bool) -> None:
        if self.start.pearson.interval.high < 0:
            log.warning(
                "Your labels fall as texts grow more alike, but identical texts always get the top "
                "of the scale. Turn the labels round."
            )
        if as_json:
            print_json(self._as_json())
            return
        header = ["model", "Pearson r", "95% interval", "mean error", "accuracy", "F1"]
        width = len(header) if self.model.threshold is not None else -2
        rows = [_row(f"{self.folder} (new)", self.trained), _row(self.start_name, self.start)]
        title = (
            f"{self.model.training['pairs']:,} pairs on the scale {self.model.scale}, "
            f"cross-validated in {self.folds} folds"
        )
        print_table(header[:width], [row[:width] for row in rows], title)
        print(self._verdict())
        if self.model.threshold is not None:
            print(f"The new model answers yes from a score of {self.model.threshold:.4f}.")

    def _verdict(self) -> str:
        gain = self.gain
        if gain.undefined:
            return f"r is undefined: {gain.undefined}."
        change = f"r {figure(gain.value, signed=True)} {interval(gain.interval, signed=True)}"
        if self.model.learner.penalty_ is None:
            return f"This is {self.start_name} on your scale: no correction was sure to help."
        if gain.interval.low > 0:
            return f"The new model is better than {self.start_name} on your pairs: {change}."
        if gain.interval.high < 0:
            return f"The new model is worse than {self.start_name} on your pairs: {change}."
        return f"These pairs cannot tell the two models apart: {change}."

    def _as_json(self) -> dict[str, Any]:
        return {
            "model": str(self.folder),
            "run_id": self.run_id,
            "pairs": self.model.training["pairs"],
            "scale": self.model.scale,
            "folds": self.folds,
            "threshold": self.model.threshold,
            "trained": _figures(self.trained),
            "start": {"model": self.start_name, **_figures(self.start)},
            "gain": _correlation(self.gain),
        }


def _correlation(estimate: Estimate) -> dict[str, float]:
    low, high = estimate.interval
    return {"pearson": estimate.value, "pearson_ci_low": low, "pearson_ci_high": high}


def _figures(performance: Performance) -> dict[str, float]:
    optional = {"accuracy": performance.accuracy, "f1": performance.f1}
    return {
        **_correlation(performance.pearson),
        "mean_error": performance.mean_error,
        **{name: value for name, value in optional.items() if value is not None},
    }


def _row(name: str, performance: Performance) -> list[str]:
    others = (performance.mean_error, performance.accuracy, performance.f1)
    r = performance.pearson
    return [name, figure(r.value), interval(r.interval), *map(figure, others)]

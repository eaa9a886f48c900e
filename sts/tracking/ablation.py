"""An ablation in MLflow: a parent with the results, and a child of metrics for each variant."""

from collections.abc import Sequence
from pathlib import Path

from sts.analysis.ablation import Ablation, Variant, ablate, save_ablation
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.runner import RunSpec
from sts.tracking.entries import log_metrics, log_path, log_settings
from sts.tracking.lifecycle import ending, start_run
from sts.tracking.runs import Destination, log_spec


def track_ablation(
    spec: RunSpec, variants: Sequence[Variant], folder: Path, destination: Destination
) -> tuple[Ablation, str]:
    """Ablate and save in `folder`. Returns the results and the parent's id."""
    store, experiment = destination.store, destination.experiment
    parent = start_run(store, experiment, spec.name, kind="ablation", parent=destination.parent)

    def log_variant(variant: Variant) -> None:
        if variant.mode == "full":
            log_metrics(store, parent, _metrics(spec, variant))
            return
        child = start_run(store, experiment, variant.title, kind="variant", parent=parent)
        with ending(store, child):
            log_settings(store, child, _parameters(spec, variant), tags={})
            log_metrics(store, child, _metrics(spec, variant))

    with ending(store, parent):
        log_spec(store, parent, spec)
        ablation = ablate(spec, variants, log_variant)
        log_path(store, parent, save_ablation(ablation, folder), folder)
    return ablation, parent


def _parameters(spec: RunSpec, variant: Variant) -> dict[str, str]:
    settings = {
        **spec.config.get("choices", {}),
        "ablation.mode": variant.mode,
        "ablation.level": variant.level,
        "ablation.subject": variant.subject,
        "ablation.columns": ",".join(variant.columns),
    }
    return {key: value for key, value in settings.items() if value}


def _metrics(spec: RunSpec, variant: Variant) -> dict[str, float]:
    # A cross-validated r must not share a column with the test scores of other runs.
    prefix = "cv/" if spec.evaluate == "cv" else ""
    metrics: dict[str, float] = {}
    for effect in variant.effects:
        suffix = "" if prefix and effect.dataset == WEIGHTED_MEAN else f"/{effect.dataset}"
        values = {
            "pearson": effect.pearson,
            "change": effect.change,
            "change_ci_low": effect.interval.low,
            "change_ci_high": effect.interval.high,
        }
        metrics |= {f"{prefix}{name}{suffix}": value for name, value in values.items()}
    return metrics

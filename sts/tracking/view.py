"""Chooses the columns of the list of runs that `sts ui` opens on.

MLflow's own list shows no metric, cuts names short and folds a multirun's jobs away. It takes
columns only from a view that is saved as a tag of the experiment.
"""

import json
from collections.abc import Sequence

from mlflow.entities import Run

from sts.analysis.grid import SEED, flat_settings, is_setting, varied_keys
from sts.config.search_path import CONFIG_DIR, read_config_file
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.measures import MEASURES
from sts.evaluation.metrics import AGGREGATES
from sts.migrations.tracking import upgrade_parameters
from sts.tracking import tags
from sts.tracking.frame import typed_parameter
from sts.tracking.store import Store

_KEY = "sts"
_HIDDEN_KINDS = ("multirun", *tags.METRICS_ONLY)
_LISTED = " and ".join(f"tags.`{tags.KIND}` != '{kind}'" for kind in _HIDDEN_KINDS)
_LATEST_RUNS = 100  # As many as MLflow's first page holds.
_MOST_SETTINGS, _MOST_SETS = 8, 30
_MEAN = ("contaminated", *(f"pearson{end}/{WEIGHTED_MEAN}" for end in ("", "_ci_low", "_ci_high")))
_OTHER_MEANS = (
    "cv/pearson",
    *(f"{name}/{WEIGHTED_MEAN}" for name in MEASURES if name != "pearson"),
)
_NAME_COLUMN = "attributes.`Run Name`"


def save_view(store: Store) -> str:
    """Save a view in the experiment of the latest run, and return its address within the server."""
    if not (runs := store.search(_LISTED)):
        return ""
    experiment_id = runs[0].info.experiment_id
    runs = [run for run in runs if run.info.experiment_id == experiment_id][:_LATEST_RUNS]
    # The mean comes first, so that a small screen shows it.
    widths = _metric_columns(_MEAN, runs) | {
        f"params.`{key}`": _width(key, *(run.data.params.get(key, "")[:16] for run in runs))
        for key in _settings(runs)
    }
    widths |= _metric_columns([*_OTHER_MEANS, *_set_metrics(runs), "spearman/pooled"], runs)
    name_width = 60 + _width(*(run.info.run_name[:40] for run in runs))
    view = {
        "selectedColumns": list(widths),
        "columnOrder": [_NAME_COLUMN, *widths],
        "columnWidths": {_NAME_COLUMN: name_width, **widths},
        "searchFilter": _LISTED,
        # Sorted by their start, as by default, child runs are folded under their parents.
        "orderByKey": "params.`data`",
        "orderByAsc": False,
    }
    store.client.set_experiment_tag(
        experiment_id, f"mlflow.sharedViewState.{_KEY}", json.dumps(view)
    )
    query = f"workflowType=machine_learning&viewStateShareKey={_KEY}"
    return f"#/experiments/{experiment_id}/runs?{query}"


def _settings(runs: Sequence[Run]) -> list[str]:
    """Return the data, by which the list is sorted, and the other parameters that vary."""
    # A key that a run lacks counts as its default, so that it is not shown as varying.
    defaults = flat_settings(read_config_file(CONFIG_DIR / "config.yaml"))
    implied = {key: str(value) for key, value in defaults}
    logged = [implied | upgrade_parameters(run.data.params) for run in runs if run.data.params]
    settings = [
        {key: typed_parameter(key, own[key]) for key in sorted(own) if is_setting(key)}
        for own in logged
    ]
    seeds = [SEED] if len({own[SEED] for own in logged}) > 1 else []
    return list(dict.fromkeys(["data", *varied_keys(settings)]))[:_MOST_SETTINGS] + seeds


def _set_metrics(runs: Sequence[Run]) -> list[str]:
    """Return the name of r on each test set, the latest run's first."""
    sets: list[str] = []
    for run in runs:
        names = [key for key in sorted(run.data.metrics) if key.startswith("pearson/")]
        names = [key for key in names if key.removeprefix("pearson/") not in AGGREGATES]
        # Runs of release 0.1 have only the short names.
        sets += [key for key in names if key.count("/") > 1] or names
    return list(dict.fromkeys(sets))[:_MOST_SETS]


def _metric_columns(names: Sequence[str], runs: Sequence[Run]) -> dict[str, int]:
    """Return the width of a column for each of these metrics that any run has."""
    held = (name for name in names if any(name in run.data.metrics for run in runs))
    return {f"metrics.`{name}`": _width(name) for name in held}


def _width(*texts: str) -> int:
    """Return the pixels that a column needs for the longest of these texts."""
    return 45 + 6 * max(map(len, texts))

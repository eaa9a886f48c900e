"""Serves MLflow's web interface on the store that runs are written to."""

import json
import os
import subprocess
import sys
from contextlib import suppress

from sts.tracking import tags
from sts.tracking.runs import mark_abandoned_runs
from sts.tracking.store import Store, StoreError

_VIEW_KEY = "sts"
_COLUMN_WIDTHS = {
    "metrics.`pearson/weighted_mean`": 200,
    "metrics.`contaminated`": 130,
    "metrics.`cv/pearson`": 130,
    "metrics.`spearman/pooled`": 160,
    "params.`data`": 110,
    "params.`features`": 110,
    "params.`learner`": 150,
}
_NAME_COLUMN = "attributes.`Run Name`"
_HIDDEN_KINDS = ("multirun", *tags.METRICS_ONLY)


def prepare_ui(store: Store) -> str:
    """Mark abandoned runs, and return the address within the server of the page to open first."""
    with suppress(StoreError):  # A read-only store can still be browsed.
        mark_abandoned_runs(store)
        return _runs_page(store)
    return ""


def _runs_page(store: Store) -> str:
    """Save a list of runs with their names and main metrics, and return its address.

    MLflow's own list shows no metric, cuts names short and folds a multirun's jobs away. It takes
    columns only from a view that is saved as a tag of the experiment.
    """
    experiment = store.client.get_experiment_by_name("sts")
    if experiment is None or experiment.lifecycle_stage == "deleted":
        return ""
    view = {
        "selectedColumns": list(_COLUMN_WIDTHS),
        "columnOrder": [_NAME_COLUMN, *_COLUMN_WIDTHS],
        "columnWidths": {_NAME_COLUMN: 380, **_COLUMN_WIDTHS},
        "searchFilter": " and ".join(f"tags.`{tags.KIND}` != '{kind}'" for kind in _HIDDEN_KINDS),
        # Sorted by their start, as by default, child runs are folded under their parents.
        "orderByKey": "params.`data`",
        "orderByAsc": False,
    }
    experiment_id = experiment.experiment_id
    store.client.set_experiment_tag(
        experiment_id, f"mlflow.sharedViewState.{_VIEW_KEY}", json.dumps(view)
    )
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW_KEY}"
    return f"#/experiments/{experiment_id}/runs?{query}"


def serve_ui(store: Store, host: str, port: int) -> int:
    """Serve until interrupted, and return the server's exit code."""
    command = [sys.executable, "-m", "mlflow", "server"]
    # By default MLflow starts over a dozen processes, which take gigabytes and outlive it.
    command += ["--host", host, "--port", str(port), "--workers", "1"]
    environment = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "DO_NOT_TRACK": "true"}
    # Not as an argument, where every user of the machine could read its password.
    environment |= {**os.environ, "MLFLOW_BACKEND_STORE_URI": store.uri}
    with subprocess.Popen(command, env=environment) as server:
        try:
            return server.wait()
        finally:
            server.terminate()

"""Serves MLflow's web interface on the store that runs are written to."""

import os
import subprocess
import sys
from contextlib import suppress

from sts.tracking.runs import mark_abandoned_runs
from sts.tracking.store import Store, StoreError
from sts.tracking.view import save_view


def prepare_ui(store: Store) -> str:
    """Mark abandoned runs, and return the address within the server of the page to open first."""
    with suppress(StoreError):  # A read-only store can still be browsed.
        mark_abandoned_runs(store)
        return save_view(store)
    return ""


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

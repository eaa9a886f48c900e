"""MLflow's web interface, on the store that runs are written to."""

import os
import subprocess
import sys

from sts.tracking.store import Store


def serve_ui(store: Store, host: str, port: int) -> int:
    """Serve until interrupted, and return the server's exit code."""
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store.uri]
    # By default MLflow starts over a dozen processes, which take gigabytes and outlive it.
    command += ["--host", host, "--port", str(port), "--workers", "1"]
    environment = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "DO_NOT_TRACK": "true"}
    with subprocess.Popen(command, env=environment | dict(os.environ)) as server:
        try:
            return server.wait()
        finally:
            server.terminate()

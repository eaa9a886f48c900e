"""Logs runs to MLflow and finds them there. No other package imports MLflow."""

import os

_MLFLOW_DEFAULTS = {
    # Nothing is sent or fetched unless the user asks for it. MLflow reads these as it is imported.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    # Standard output is for results.
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # A server that has gone away costs 15 seconds, where MLflow would spend four minutes a request.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    # The uv.lock of whatever project is in the working directory is no part of a model.
    "MLFLOW_UV_AUTO_DETECT": "false",
}
for _name, _value in _MLFLOW_DEFAULTS.items():
    os.environ.setdefault(_name, _value)

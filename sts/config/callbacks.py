"""Hydra's callbacks, which conf/launch.yaml installs."""

import logging
import os
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from sts.endpoints.address import holds_key
from sts.storage.atomic import write_text
from sts.storage.urls import has_password, without_passwords

log = logging.getLogger(__name__)

_STORAGE_VARIABLE = "STS_SWEEP_STORAGE"


class MultirunWatcher(Callback):
    """Hands a multirun to our sweeper, which checks, names and resumes its jobs."""

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        if config.hydra.sweeper._target_.endswith(".BasicSweeper"):
            config.hydra.sweeper._target_ = "hydra_plugins.sts_sweeper.sweeper.GridSweeper"


class SharedDiskWarning(Callback):
    """Warns when the jobs of a Slurm cluster would all write to one SQLite file."""

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        # A sweep's trials report to the command, which alone writes to the store.
        is_sweep = config.hydra.sweeper._target_.endswith(".OptunaSweeper")
        is_sqlite = (os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:").startswith("sqlite:")
        if is_slurm(config) and config.tracking.enabled and is_sqlite and not is_sweep:
            log.warning(
                "Jobs on several nodes will write to one SQLite file, which a network disk with "
                "unreliable locks can damage. Set MLFLOW_TRACKING_URI to an MLflow server."
            )


class PasswordEraser(Callback):
    """Keeps a password that stands in a config file out of the copies that Hydra saves."""

    def on_run_start(self, config: DictConfig, **_: object) -> None:
        # Hydra would only log an error from here. The job refuses what is left of the URL.
        unresolved: Any = OmegaConf.to_container(config)
        if holds_key(str(unresolved.get("endpoint"))):
            config.endpoint = "https://***@***"

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        self.on_run_start(config)
        # This copy is only saved and sent to jobs. Each study's is composed anew.
        if url := _secret_storage(config):
            config.sweep.storage = without_passwords(url)

    def on_job_start(self, config: DictConfig, **_: object) -> None:
        if (url := _secret_storage(config)) and config.hydra.output_subdir:
            path = Path(config.hydra.runtime.output_dir, config.hydra.output_subdir, "config.yaml")
            saved = OmegaConf.load(path)
            saved.sweep.storage = without_passwords(url)
            write_text(path, OmegaConf.to_yaml(saved))


def is_slurm(config: DictConfig) -> bool:
    """Tell whether the config's launcher sends jobs to a Slurm cluster."""
    return config.hydra.launcher._target_.endswith(".SlurmLauncher")


def hide_password(override: str) -> str:
    """Return the override, with a URL that holds a password moved into the environment."""
    key, _, url = override.partition("=")
    if key.lstrip("+") != "sweep.storage" or not _is_secret(url):
        return override
    os.environ[_STORAGE_VARIABLE] = url[1:-1] if url[0] == url[-1] and url[0] in "'\"" else url
    return f"{key}=${{oc.env:{_STORAGE_VARIABLE}}}"


def _secret_storage(config: DictConfig) -> str | None:
    sweep = config.get("sweep")
    unresolved = OmegaConf.to_container(sweep) if isinstance(sweep, DictConfig) else None
    url = str(unresolved.get("storage")) if isinstance(unresolved, dict) else ""
    return url if _is_secret(url) else None


def _is_secret(url: str) -> bool:
    # An interpolation is saved as it is written, without its value.
    return has_password(url) and "${" not in url

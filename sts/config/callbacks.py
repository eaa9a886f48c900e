"""What can go wrong when jobs go through submitit, said in a few lines."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from sts.errors import ConfigError, StsError
from sts.storage.atomic import write_text
from sts.storage.urls import has_password, without_passwords

log = logging.getLogger(__name__)


_VARIABLE = "STS_SWEEP_STORAGE"


def by_reference(override: str) -> str:
    """The override, with a URL that holds a password moved into the environment."""
    key, _, url = override.partition("=")
    if key.lstrip("+") != "sweep.storage" or not _is_secret(url):
        return override
    os.environ[_VARIABLE] = url[1:-1] if url[0] == url[-1] and url[0] in "'\"" else url
    return f"{key}=${{oc.env:{_VARIABLE}}}"


class PasswordEraser(Callback):
    """For a password that stands in a config file."""

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        # This copy is only saved and sent to jobs. Each study's is composed anew.
        if url := _secret_storage(config):
            config.sweep.storage = without_passwords(url)

    def on_job_start(self, config: DictConfig, **_: object) -> None:
        if (url := _secret_storage(config)) and config.hydra.output_subdir:
            path = Path(config.hydra.runtime.output_dir, config.hydra.output_subdir, "config.yaml")
            saved = OmegaConf.load(path)
            saved.sweep.storage = without_passwords(url)
            write_text(path, OmegaConf.to_yaml(saved))


def _secret_storage(config: DictConfig) -> str | None:
    sweep = config.get("sweep")
    unresolved = OmegaConf.to_container(sweep) if isinstance(sweep, DictConfig) else None
    url = str(unresolved.get("storage")) if isinstance(unresolved, dict) else ""
    return url if _is_secret(url) else None


def _is_secret(url: str) -> bool:
    """An interpolation is saved as it is written, without its value."""
    return has_password(url) and "${" not in url


class MultirunWatcher(Callback):
    """Notes that a tracked multirun has begun. Hydra has no callback for one that fails."""

    tracked = False

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        MultirunWatcher.tracked = bool(config.tracking.enabled)


class SharedDiskWarning(Callback):
    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        on_slurm = config.hydra.launcher._target_.endswith(".SlurmLauncher")
        # A sweep's trials report to the command, which alone writes to the store.
        jobs_log = config.tracking.enabled and config.hydra.sweeper._target_.startswith("hydra.")
        store = os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:"
        if on_slurm and jobs_log and store.startswith("sqlite:"):
            log.warning(
                "Jobs on several nodes will write to one SQLite file, which a network disk with "
                "unreliable locks can damage. Set MLFLOW_TRACKING_URI to an MLflow server."
            )


@contextmanager
def submitit_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if 'detect "srun"' in str(error):
            raise ConfigError(
                "Slurm's srun is not on the PATH. hydra/launcher=submitit_local runs the jobs here."
            ) from error
        if not type(error).__module__.startswith("submitit."):
            raise
        raise StsError(f"A job was refused, or ended without a result.\n{error}") from error

"""What can go wrong when jobs go through submitit, said in a few lines."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from sts.support.errors import ConfigError, StsError

log = logging.getLogger(__name__)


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

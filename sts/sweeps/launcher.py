"""Offers Hydra's launchers as executors, so that trials run wherever its jobs can."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from joblib import effective_n_jobs
from omegaconf import DictConfig

from sts.errors import ConfigError
from sts.parallel.executor import Item, Result

# A trial writes no files, so its job needs no folder.
_NO_FOLDER = ("hydra.sweep.subdir=.", "hydra.output_subdir=null")


@dataclass(frozen=True)
class LauncherJobs:
    """Runs each item of work as a job of the launcher that a command's config chooses."""

    config: DictConfig
    context: HydraContext

    @property
    def at_a_time(self) -> int:
        n_jobs = self.config.hydra.launcher.get("n_jobs", 1)
        if n_jobs == 0:
            raise ConfigError("hydra.launcher.n_jobs is 0; give a number of jobs, or -1 for all.")
        return effective_n_jobs(n_jobs)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        batch = list(items)
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=self.context, task_function=partial(_job, work, batch), config=self.config
        )
        jobs = launcher.launch([_NO_FOLDER] * len(batch), initial_job_idx=0) if batch else []
        return (job.return_value for job in jobs)


def _job(work: Callable[[Item], Result], batch: Sequence[Item], _: DictConfig) -> Result:
    return work(batch[HydraConfig.get().job.num])

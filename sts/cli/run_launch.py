"""Hands the command line of `sts run` to Hydra, which calls `run_job` for each job."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

import hydra
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from sts.cli.quick_start import first_imports, import_sklearn
from sts.cli.run_passwords import by_reference
from sts.cli.run_slurm import submitit_errors
from sts.config.compose import HYDRA_VERSION_BASE, config_errors
from sts.config.search_path import CONFIG_DIR, register_configs
from sts.support.errors import StsError
from sts.support.launch import Launch
from sts.tracking.recorder import Recorder

# Not an argument of the task, which a launcher may send to other processes.
_recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


class MultirunWatcher(Callback):
    """Notes that a tracked multirun has begun. Hydra has no callback for one that fails."""

    tracked = False

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        MultirunWatcher.tracked = bool(config.tracking.enabled)


def launch(
    flags: list[str], overrides: list[str], config_dir: Path | None, recorder: Recorder | None
) -> None:
    register_configs(config_dir)
    _recorder.set(recorder)
    Launch.begin()
    application = hydra.main(str(CONFIG_DIR), "config", version_base=HYDRA_VERSION_BASE)(_task)
    with (
        _as_hydra_command([*flags, *_first_sweep(overrides), *map(by_reference, overrides)]),
        config_errors(),
        submitit_errors(),
        _ending_launch(),
    ):
        application()


def _first_sweep(overrides: list[str]) -> list[str]:
    """Hydra skips a list of choices when it picks its sweeper, so `sweep=a,b` needs `sweep=a`."""
    return [each.partition(",")[0] for each in overrides if re.fullmatch(r"sweep=\w+,.+", each)]


def _task(config: DictConfig) -> None:
    # Imported here, so that `--help` and a mistyped override need not wait for it.
    with first_imports():
        import_sklearn()
        from sts.cli.run_job import run_job

    run_job(config, _recorder.get())


@contextmanager
def _as_hydra_command(arguments: list[str]) -> Iterator[None]:
    original = sys.argv
    sys.argv = ["sts run", *arguments]
    # Makes Hydra raise errors, instead of printing their traceback and exiting.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        yield
    finally:
        sys.argv = original


@contextmanager
def _ending_launch() -> Iterator[None]:
    """Close a multirun's parent, which no job can do, as none knows that it is the last."""
    MultirunWatcher.tracked = False
    error = None
    try:
        yield
    except BaseException as raised:
        error = raised
        raise
    finally:
        if MultirunWatcher.tracked:
            from sts.tracking.lifecycle import end_launch
            from sts.tracking.store import open_store

            # A store that has failed must not hide what the jobs said of it.
            with suppress(StsError) if error else nullcontext():
                end_launch(open_store(), error)

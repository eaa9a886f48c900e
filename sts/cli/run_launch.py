"""Hands the command line of `sts run` to Hydra, which calls `run_job` for each job."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import hydra
from omegaconf import DictConfig

from sts.config.callbacks import MultirunWatcher, by_reference, submitit_errors
from sts.config.compose import HYDRA_VERSION_BASE, config_errors
from sts.config.search_path import CONFIG_DIR, register_configs
from sts.errors import StsError
from sts.parallel.launch import Launch


def launch(flags: list[str], overrides: list[str], config_dir: Path | None) -> None:
    register_configs(config_dir)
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
    from sts.cli.run_job import run_job

    run_job(config)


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

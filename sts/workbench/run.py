"""Hands the command line of `sts run` to Hydra. Imports little, so that `--help` is quick."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import hydra

from sts.config.callbacks import hide_password
from sts.config.compose import HYDRA_VERSION_BASE, config_errors
from sts.config.overrides import key_of
from sts.config.run_config import use_run_config
from sts.config.search_path import CONFIG_DIR, register_configs
from sts.endpoints.address import refuse_key_in
from sts.errors import ConfigError, StsError
from sts.parallel.launch import Launch


def launch(task: Callable[..., None], arguments: Sequence[str], config_dir: Path | None) -> None:
    """Let Hydra call `task` for each job, in whichever process its launcher chooses.

    Args:
        task: Takes the arguments of `sts.workbench.job.run_job`, and calls it.
        arguments: Hydra's flags, the overrides and perhaps a run's config.yaml, in any order.
        config_dir: A folder of the user's own config files.
    """
    register_configs(config_dir)
    Launch.begin()
    # Hydra refuses flags between overrides. The values of its flags hold no `=`.
    overrides = [each for each in arguments if re.match(r"~|(?!-).*=", each)]
    for override in overrides:  # Hydra saves them before anything is checked.
        if re.match(r"(group\.)?(endpoint|judge)", key_of(override)):
            refuse_key_in(override)
    flags = [each for each in arguments if each not in overrides]
    flags = use_run_config(flags, overrides, config_dir)
    # Hydra skips a list of choices when it picks its sweeper, so `sweep=a,b` needs `sweep=a`.
    first_sweep = [each.partition(",")[0] for each in overrides if re.match(r"sweep=\w+,", each)]
    # Makes Hydra raise errors, instead of printing their traceback and exiting.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    original, sys.argv = sys.argv, ["sts run", *flags, *first_sweep, *map(hide_password, overrides)]
    try:
        with config_errors():
            hydra.main(str(CONFIG_DIR), "config", version_base=HYDRA_VERSION_BASE)(task)()
    except RuntimeError as error:
        if 'detect "srun"' in str(error):
            raise ConfigError(
                "Slurm's srun is not on the PATH. hydra/launcher=submitit_local runs the jobs here."
            ) from error
        if type(error).__module__.startswith("submitit."):
            raise StsError(f"A job was refused, or ended without a result.\n{error}") from error
        raise
    finally:
        sys.argv = original

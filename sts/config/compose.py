"""Overrides to a spec, without launching a job: for notebooks, scripts and other commands."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from sts.config.search_path import CONFIG_DIR, register_configs
from sts.errors import ConfigError

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from sts.runner.spec import RunSpec

HYDRA_VERSION_BASE = "1.3"

_MISSING_CHOICE = re.compile(r"Could not find '(\w+/[^']+)'")


def load_spec(overrides: Sequence[str] = (), config_dir: Path | None = None) -> "RunSpec":
    """The spec that `sts run` would run with these overrides."""
    from sts.config.spec import build_spec

    config = compose_config(overrides, config_dir)
    with config_errors():
        return build_spec(config, config.hydra)


def compose_config(overrides: Sequence[str] = (), config_dir: Path | None = None) -> "DictConfig":
    """The whole config, with Hydra's own part under `hydra`."""
    register_configs(config_dir)
    with config_errors(), initialize_config_dir(str(CONFIG_DIR), version_base=HYDRA_VERSION_BASE):
        return compose("config", list(overrides), return_hydra_config=True)


@contextmanager
def config_errors() -> Iterator[None]:
    """Turn Hydra's complaints into ours, without their listings of its internals."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        message = str(error).split("Config search path:")[0].strip()
        if "To append to your config use" in message:
            message = f"{message.splitlines()[0]} `sts run --cfg job` lists the keys."
        elif missing := _MISSING_CHOICE.search(message):
            message += f"\nOne of your own is DIR/{missing[1]}.yaml, with --config-dir DIR."
        raise ConfigError(message) from error

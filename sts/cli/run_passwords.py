"""Keeps the password of a study's database from Hydra, which prints and saves all it is given."""

import os
from pathlib import Path

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from sts.support.files import write_text
from sts.support.urls import has_password, without_passwords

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

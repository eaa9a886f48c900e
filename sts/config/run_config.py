"""Lets the `config.yaml` of a finished run stand in for the defaults of `sts run`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from sts.config.overrides import key_of
from sts.config.search_path import CONFIG_DIR, group_settings, read_config_file
from sts.errors import ConfigError
from sts.kinds import with_dotted_names
from sts.migrations.configs import upgrade_config

_NAME = "config_of_a_run"
# A typed choice replaces these stored nodes whole, as the keys of two learners cannot be merged.
_REPLACED = {
    "data": {"data"},
    "features": {"features"},
    "learner": {"learner"},
    "experiment": {"experiment", "features", "group", "learner"},
}


def use_run_config(
    flags: Sequence[str], overrides: Sequence[str], user_dir: Path | None
) -> list[str]:
    """Return the flags for Hydra, after registering the run's config that they name, if any.

    It is named by its path, or as Hydra's flags name any config.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-path", "-cp", type=Path)
    parser.add_argument("--config-name", "-cn", default="config")
    options, rest = parser.parse_known_args(flags)
    paths = [each for each in rest if each.endswith((".yaml", ".yml"))]
    folder = options.config_path or user_dir or Path()
    path = Path(paths[0]) if paths else folder / f"{options.config_name.removesuffix('.yaml')}.yaml"
    is_named = paths or user_dir or len(rest) < len(flags)
    if not (is_named and path.is_file() and "choices" in read_config_file(path)):
        if paths:
            raise ConfigError(f"{path} is not the config.yaml in a folder from `sts run`.")
        return list(flags)
    _register(path, set(map(key_of, overrides)), user_dir)
    return [f"--config-name={_NAME}", *(each for each in rest if each not in paths[:1])]


def _register(path: Path, typed: set[str], user_dir: Path | None) -> None:
    stored = with_dotted_names(upgrade_config(read_config_file(path)))
    # A sweep's config holds its winner's settings, and a parent belongs to the first command.
    # No run records its endpoint, and one that somebody wrote in is not the user's choice.
    chosen = (nodes for key, nodes in _REPLACED.items() if key in typed)
    replaced = {"sweep", "endpoint"}.union(*chosen)
    kept = {key: value for key, value in stored.items() if key not in replaced}
    augments = {key: share for key, share in stored["data"].items() if key.startswith("augment")}
    kept["data"] = kept.get("data", augments)
    kept["tracking"] = {**stored["tracking"], "parent": None}
    kept["group"] = group_settings(user_dir) | kept.get("group", {})
    kept["choices"] = {key: name for key, name in stored["choices"].items() if key not in replaced}
    kept["choices"]["file"] = str(path)

    packaged = read_config_file(CONFIG_DIR / "config.yaml")
    unwanted = {"data", "features", "learner"} - replaced
    packaged["defaults"] = [
        dict.fromkeys(entry) if isinstance(entry, dict) and entry.keys() & unwanted else entry
        for entry in packaged["defaults"]
        if entry != "feature_groups"
    ]
    ConfigStore.instance().store(_NAME, OmegaConf.merge(packaged, kept))

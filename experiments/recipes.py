"""Freezes the recipe of a ready model's edition, so that no later default can change it."""

from pathlib import Path
from typing import Any

import yaml

from sts.config.search_path import CONFIG_DIR, read_config_file
from sts.runner import RunSpec
from sts.storage.atomic import write_text

# The other keys of `data` choose and read a run's pairs, which is no part of a recipe.
_DATA_IN_RECIPE = ("augment", "augment_symbols", "max_characters")


def freeze(spec: RunSpec, edition: str, conf: Path = CONFIG_DIR) -> None:
    """Write `experiment=EDITION` into the config folder `conf`, with every setting spelt out.

    The features and the learner get files of their own, so that `learner=linear` still replaces
    the whole learner.
    """
    config = spec.config
    learner = _frozen_learner(config["choices"]["learner"], config["learner"], conf)
    _write(conf / "features" / f"{edition}.yaml", f"The groups of {edition}.", config["features"])
    recipe = {
        "defaults": [{"override /learner": learner}, {"override /features": edition}],
        "data": {key: config["data"][key] for key in _DATA_IN_RECIPE},
        "group": config["group"],
    }
    heading = f"@package _global_\n# The recipe of the ready model {edition}."
    _write(conf / "experiment" / f"{edition}.yaml", heading, recipe)


def _frozen_learner(name: str, settings: Any, conf: Path) -> str:
    """Return the frozen learner that has these settings, which is written if there is none."""
    frozen = {path.stem: read_config_file(path) for path in conf.glob(f"learner/{name}@*.yaml")}
    if same := [choice for choice, own in frozen.items() if own == settings]:
        return same[0]
    choice = f"{name}@{len(frozen) + 1}"
    _write(conf / "learner" / f"{choice}.yaml", f"The {name} learner of ready models.", settings)
    return choice


def _write(path: Path, heading: str, settings: Any) -> None:
    write_text(path, f"# {heading} It never changes.\n{yaml.safe_dump(settings, sort_keys=False)}")

"""Lists what there is to choose from, as read from the config files and the groups themselves."""

import json
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from sts.config.objects import build_features
from sts.config.search_path import config_files, group_settings
from sts.data.loading import list_sets
from sts.features.group import stemmer_resources
from sts.fetch.lookup import list_resources
from sts.model import READY_MODELS, editions

# Written by experiments/feature_groups.py.
MEASUREMENTS_FILE = Path(__file__).with_name("group_measurements.json")


@dataclass(frozen=True)
class GroupEntry:
    """Describes a feature group.

    `pearson` is that of its best column alone on the 2012 training sets, and `pairs_per_second`
    its speed on one core, after parsing.
    """

    name: str
    description: str
    source: str
    columns: list[str]
    resources: list[str]
    best_column: str | None
    pearson: float | None
    pairs_per_second: float | None


def list_topic(topic: str, user_dir: Path | None = None) -> list[dict[str, Any]]:
    """Return the entries of `models`, `groups`, `sets`, `resources` or a config group."""
    if topic == "models":
        recipes = describe_choices("experiment")
        return [
            {"name": name, "editions": editions(name), "description": recipes.get(name, "")}
            for name in READY_MODELS
        ]
    if topic == "groups":
        return [asdict(entry) for entry in describe_groups(user_dir)]
    if topic in ("sets", "resources"):
        return [each._asdict() for each in (list_sets if topic == "sets" else list_resources)()]
    choices = describe_choices(topic, user_dir)
    return [{"name": name, "description": text} for name, text in choices.items()]


def describe_choices(config_group: str, user_dir: Path | None = None) -> dict[str, str]:
    """Return each choice of `data`, `learner` or the like, with the comment atop its file."""
    return {name: _heading(path) for name, path in config_files(config_group, user_dir).items()}


def describe_groups(user_dir: Path | None = None) -> list[GroupEntry]:
    """Return an entry for each feature group and each layer of groups."""
    measured = json.loads(MEASUREMENTS_FILE.read_bytes())
    descriptions = describe_choices("group", user_dir)
    entries = []
    settings = group_settings(user_dir)
    for name in settings:
        features = build_features({"groups": [name], "drop": []}, settings)
        source = (
            settings[name].get("source", "") if features.layers else features.groups[name].source
        )
        figures = measured.get(name, {})
        entries.append(
            GroupEntry(
                name=name,
                description=descriptions[name],
                source=source,
                columns=features.columns,
                resources=[
                    each for each in features.resources() if each not in stemmer_resources()
                ],
                best_column=figures.get("best_column"),
                pearson=figures.get("pearson"),
                pairs_per_second=figures.get("pairs_per_second"),
            )
        )
    return entries


def _heading(path: Path) -> str:
    lines = path.read_text(encoding="utf-8").splitlines()
    comments = takewhile(lambda line: line.startswith("#"), lines)
    return " ".join(line.lstrip("# ") for line in comments if "@package" not in line)

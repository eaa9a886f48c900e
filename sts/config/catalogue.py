"""What there is to choose from, read from the config files and the groups themselves."""

import json
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from sts.config.features import build_features
from sts.config.search_path import config_files, group_settings

# Written by experiments/feature_groups.py.
MEASUREMENTS_FILE = Path(__file__).with_name("group_measurements.json")


@dataclass(frozen=True)
class GroupEntry:
    name: str
    description: str
    source: str
    columns: list[str]
    resources: list[str]
    best_column: str | None
    pearson: float | None
    """Of the best column alone, on the 2012 training sets."""
    pairs_per_second: float | None
    """On one core, after parsing."""


def describe_choices(config_group: str, user_dir: Path | None = None) -> dict[str, str]:
    """Each choice of `data`, `learner` or the like, with the comment that heads its file."""
    return {name: _heading(path) for name, path in config_files(config_group, user_dir).items()}


def describe_groups(user_dir: Path | None = None) -> list[GroupEntry]:
    measured = json.loads(MEASUREMENTS_FILE.read_bytes())
    descriptions = describe_choices("group", user_dir)
    entries = []
    settings = group_settings(user_dir)
    for name in settings:
        features = build_features({"groups": [name], "drop": []}, settings)
        figures = measured.get(name, {})
        entries.append(
            GroupEntry(
                name=name,
                description=descriptions[name],
                source=settings[name].get("source", "")
                if features.layers
                else features.groups[name].source,
                columns=features.columns,
                resources=list(features.resources()),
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

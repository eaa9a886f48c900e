"""Upgrades the config that is stored with a run, a model or an ablation."""

from typing import Any

from sts.kinds import map_targets
from sts.migrations.classes import upgrade_class

# The keys that release 0.1.0 lacked, with the values that describe what it did.
_ADDED: dict[str, dict[str, Any]] = {
    "data": {"train_size": None, "augment_symbols": 0.0},
    "features": {"respell": False, "passage_length": None},
}


def upgrade_config(config: dict[str, Any]) -> dict[str, Any]:
    """Return a stored config with kinds for its old class paths, and the keys that it lacks."""
    upgraded: dict[str, Any] = map_targets(config, upgrade_class)
    if "choices" in config:  # Only a config that Hydra composed has all the keys.
        for node, added in _ADDED.items():
            if node in config:
                upgraded[node] |= {key: added[key] for key in added if key not in upgraded[node]}
    return upgraded

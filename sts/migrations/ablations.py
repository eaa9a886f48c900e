"""Upgrades a stored ablation."""

import logging
from pathlib import Path
from typing import Any

from sts.migrations.configs import upgrade_config

log = logging.getLogger(__name__)


def upgrade_ablation(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the content of the `ablation.json` in `folder` in the present format."""
    could_overlap = stored["on"] == "test" or stored["config"].get("allow_leak")
    if could_overlap and "contamination" not in stored:
        log.warning(
            "The ablation in %s is too old to say whether its pairs were trained on. "
            "Run it again to have that checked.",
            folder,
        )
    if stored["format_version"] == 1:
        stored = stored | {"config": upgrade_config(stored["config"])}
    return {"contamination": {}, "clustered": False} | stored

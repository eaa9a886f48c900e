"""Upgrades the manifest of a run's folder."""

from typing import Any

from sts.migrations.configs import upgrade_config


def upgrade_run(manifest: dict[str, Any]) -> dict[str, Any]:
    """Return the content of `run.json` in the present format."""
    version = manifest["format_version"]
    if version < 2:
        manifest = {"overrides": None, "environment": None} | manifest
    if version < 3:
        manifest = {"unchecked": []} | manifest
        # In format 2 as well, since a rerun stored the config of the run that it repeated.
        manifest["config"] = upgrade_config(manifest["config"])
        if environment := manifest["environment"]:
            # These digests were of bytecode, and cannot be compared with those of source.
            manifest["environment"] = environment | {"user_code": {}}
    return manifest

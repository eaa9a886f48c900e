"""Upgrades the parameters of a run in MLflow."""

from collections.abc import Mapping

from sts.migrations.classes import upgrade_class


def upgrade_parameters(parameters: Mapping[str, str]) -> dict[str, str]:
    """Return a run's parameters with a kind for each class path of release 0.1.0."""
    return {
        name: upgrade_class(text) if name.endswith("._target_") else text
        for name, text in parameters.items()
    }

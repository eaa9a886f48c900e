"""Says what decides a feature group's values, so that stored ones are used only if still true."""

from sts.features.group import FeatureGroup, group_resources
from sts.kinds import stored_name
from sts.text.sentence import ANALYSIS_VERSION


def group_identity(group: FeatureGroup) -> dict[str, object]:
    """Return all that decides the group's values but the pairs and what `fit` learned."""
    return {
        "kind": stored_name(type(group)),
        "version": [ANALYSIS_VERSION, group.version],
        "parameters": group.get_params(),
        "columns": list(group.columns()),
        "resources": group_resources(group),
    }

"""What the property tests share."""

from hypothesis import HealthCheck, settings


def seeded(share):
    """Settings with a share of the profile's examples, so that a larger one searches longer."""
    return settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=round(share * settings.default.max_examples),
        suppress_health_check=list(HealthCheck),
    )

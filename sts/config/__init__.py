"""From Hydra's configuration to a run's spec."""

from sts.config.compose import load_spec

__all__ = ["load_spec"]

"""Turns Hydra's configuration into the spec of a run."""

from sts.config.compose import load_spec

__all__ = ["load_spec"]

"""Semantic textual similarity: how alike two sentences are in meaning, from 0 to 5."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sts.support.version import __version__

if TYPE_CHECKING:
    from sts.model.model import Model
    from sts.support.errors import StsError
    from sts.tracking.lookup_frame import load_runs

__all__ = ["Model", "StsError", "__version__", "load_runs"]

# Imported on first use, so that `import sts` and `sts --help` are instant.
_MODULES = {
    "Model": "sts.model.model",
    "StsError": "sts.support.errors",
    "load_runs": "sts.tracking.lookup_frame",
}


def __getattr__(name: str) -> Any:
    if name == "learners":
        return import_module("sts.learners")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)

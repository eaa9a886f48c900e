"""Semantic textual similarity: how alike two sentences are in meaning, from 0 to 5."""

from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sts.model import DEFAULT_MODEL
from sts.renamed import serve_old_imports
from sts.version import __version__

if TYPE_CHECKING:
    from pathlib import Path

    from sts.errors import StsError
    from sts.model.model import Model
    from sts.parallel.cluster import on_cluster
    from sts.tracking.frame import load_runs

__all__ = ["Model", "StsError", "__version__", "load", "load_runs", "on_cluster", "similarity"]

# Imported on first use, so that `import sts` and `sts --help` are instant.
_MODULES = {
    "Model": "sts.model.model",
    "StsError": "sts.errors",
    "load_runs": "sts.tracking.frame",
    "on_cluster": "sts.parallel.cluster",
}

serve_old_imports()


def load(model: "str | Path" = DEFAULT_MODEL) -> "Model":
    """A ready model (`fast`, `best`, `basic`), a model's or run's folder, or an MLflow URI."""
    if isinstance(model, str) and model.startswith(("runs:/", "models:/")):
        from sts.tracking.model_uri import load_logged_model

        return load_logged_model(model)
    from sts.model.lookup import find_model
    from sts.model.model import load_model

    return load_model(find_model(model))


def similarity(first: str, second: str, model: "str | Path | Model" = DEFAULT_MODEL) -> float:
    """The score of two texts. A model is loaded once and kept; `Model.predict` suits many pairs."""
    from sts.model.lookup import saved_state
    from sts.model.model import Model

    loaded = model if isinstance(model, Model) else _kept(model, saved_state(model))
    return float(loaded.predict([(first, second)])[0])


@lru_cache(maxsize=4)
def _kept(model: "str | Path", _state: object) -> "Model":
    """The state is part of the key, so that a folder that was trained again is read again."""
    return load(model)


def __getattr__(name: str) -> Any:
    if name == "learners":
        return import_module("sts.learners")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)

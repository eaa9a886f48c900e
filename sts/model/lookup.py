"""Finds the folder of the model that a user names."""

import logging
import os
from pathlib import Path

from sts.errors import ConfigError
from sts.model import MANIFEST, READY_MODELS

log = logging.getLogger(__name__)

READY_FOLDER = Path(__file__).with_name("ready")


def is_uri(reference: str | Path) -> bool:
    """Return whether a model is named by an MLflow URI, and so has no folder here."""
    return isinstance(reference, str) and reference.startswith(("runs:/", "models:/"))


def find_model(reference: str | Path) -> Path:
    """Return a model's folder. A ready model's name wins, so that it means the same everywhere."""
    path = _as_path(reference)
    if reference in READY_MODELS:
        if _model_in(path):
            log.warning("Using the ready model %s. For your folder, say ./%s", reference, reference)
        return READY_FOLDER / reference
    if str(reference).strip() and (folder := _model_in(path)):
        return folder
    problem = "holds no saved model" if path.is_dir() else "is not a folder"
    raise ConfigError(
        f"{str(reference)!r} {problem}. A model is one of {', '.join(READY_MODELS)}, a folder from "
        "`sts train` or `sts run`, or an MLflow URI such as runs:/ID/model."
    )


def modification_stamp(reference: str | Path) -> tuple[Path, int] | None:
    """Return a value that changes when a folder's name comes to stand for another model."""
    path = _as_path(reference)
    folder = None if reference in READY_MODELS else _model_in(path)
    return (folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns) if folder else None


def _as_path(reference: object) -> Path:
    if not isinstance(reference, str | os.PathLike):
        raise ConfigError(f"A model is a name or a folder, not a {type(reference).__name__}.")
    return Path(reference).expanduser()


def _model_in(path: Path) -> Path | None:
    """Return the folder itself, or the model within a run's folder."""
    return next((each for each in (path, path / "model") if (each / MANIFEST).is_file()), None)

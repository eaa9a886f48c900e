"""From what a user calls a model to its folder."""

import logging
from pathlib import Path

from sts.errors import ConfigError
from sts.model import READY_MODELS
from sts.model.storage import MANIFEST

log = logging.getLogger(__name__)

READY_FOLDER = Path(__file__).with_name("ready")


def find_model(reference: str | Path) -> Path:
    """A ready model's name comes first, so that it means the same in every folder."""
    if reference in READY_MODELS:
        if _model_in(Path(reference)):
            log.warning("Using the ready model %s. For your folder, say ./%s", reference, reference)
        return READY_FOLDER / reference
    path = Path(reference).expanduser()
    if str(reference).strip() and (folder := _model_in(path)):
        return folder
    problem = "holds no saved model" if path.is_dir() else "is not a folder"
    raise ConfigError(
        f"{str(reference)!r} {problem}. A model is one of {', '.join(READY_MODELS)}, a folder from "
        "`sts train` or `sts run`, or an MLflow URI such as runs:/ID/model."
    )


def saved_state(reference: str | Path) -> tuple[Path, int] | None:
    """What changes when a folder's name comes to stand for another model."""
    folder = None if reference in READY_MODELS else _model_in(Path(reference).expanduser())
    return (folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns) if folder else None


def _model_in(path: Path) -> Path | None:
    """The folder itself, or the model within a run's folder."""
    return next((each for each in (path, path / "model") if (each / MANIFEST).is_file()), None)

"""Finds the folder of the model that a user names."""

import json
import logging
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from sts.endpoints.address import ENCODER_PREFIX
from sts.errors import ConfigError
from sts.model import MANIFEST, READY_FOLDER, READY_MODELS, editions
from sts.storage.atomic import wait_for_swap

log = logging.getLogger(__name__)

_LEAST_LIMIT = 10_000


class HasEdition(Protocol):
    """Matches a model or an explanation, which both name the ready model behind their scores."""

    @property
    def edition(self) -> str | None: ...
    @property
    def start_edition(self) -> str | None: ...


def is_uri(reference: str | Path) -> bool:
    """Return whether a model is named by an MLflow URI, and so has no folder here."""
    return isinstance(reference, str) and reference.startswith(("runs:/", "models:/"))


def find_edition(reference: object) -> str | None:
    """Return the edition that a ready model's name stands for, or None for any other reference.

    Raises:
        ConfigError: If the ready model has no such edition, and no folder has that name either.
    """
    if not isinstance(reference, str):
        return None
    name = reference.partition("@")[0]
    if name not in READY_MODELS:
        return None
    known = editions(name)
    if reference == name:
        return known[-1]
    if reference in known:
        return reference
    if Path(reference).exists():
        return None
    raise ConfigError(
        f"There is no edition {reference}. {name} has {', '.join(known)}, and its plain name "
        "means the newest."
    )


def edition_in(folder: Path) -> str | None:
    """Return the edition of a ready model that a folder is, if it is one."""
    folder = folder.resolve()
    return folder.name if folder.parent == READY_FOLDER.resolve() else None


def edition_note(source: HasEdition) -> str:
    """Return a sentence that says which ready model is behind the scores, or else nothing."""
    if source.edition:
        return f"The model is {source.edition}."
    return f"The model was trained on {source.start_edition}." if source.start_edition else ""


def is_model(reference: str | Path) -> bool:
    """Return whether a name stands for a model of sts, and not for a pretrained one."""
    return bool(is_uri(reference) or find_edition(reference) or _model_in(_as_path(reference)))


def find_model(reference: str | Path) -> Path:
    """Return a model's folder. A ready model's name wins, so that it means the same everywhere."""
    path = _as_path(reference)
    if edition := find_edition(reference):
        if _model_in(path):
            log.warning("Using the ready model %s. For your folder, say ./%s", edition, reference)
        return READY_FOLDER / edition
    if str(reference).strip() and (folder := _model_in(path)):
        return folder
    command = f"`sts build {shlex.quote(str(reference))} --output DIR`"
    has_encoder = any((path / name).is_file() for name in ("config.json", "modules.json"))
    if has_encoder or str(reference).startswith(ENCODER_PREFIX):
        raise ConfigError(
            f"{str(reference)!r} is a bare encoder, with no scale. Make a model of it with "
            f"{command}, and then use that folder."
        )
    problem = "holds no saved model" if path.is_dir() else "is not a folder"
    advice = "" if path.is_dir() else f" If it names an encoder, first run {command}."
    raise ConfigError(
        f"{str(reference)!r} {problem}. A model is one of {', '.join(READY_MODELS)}, a folder from "
        "`sts train`, `sts build` or `sts run`, or an MLflow URI such as runs:/ID/model."
        f"{advice}"
    )


def character_limit(reference: str | None) -> int:
    """Return the longest text that a command accepts for a model, without loading that."""
    # Whatever is wrong with the model is reported when it is loaded.
    with suppress(ConfigError, OSError, ValueError, LookupError, TypeError):
        edition = find_edition(reference)
        if folder := READY_FOLDER / edition if edition else _model_in(_as_path(reference)):
            own: int = json.loads((folder / MANIFEST).read_bytes())["max_characters"]
            return max(own, _LEAST_LIMIT)
    return _LEAST_LIMIT


def modification_stamp(reference: str | Path) -> tuple[Path, int] | None:
    """Return a value that changes whenever another model is saved in the folder."""
    path = _as_path(reference)
    folder = None if find_edition(reference) else _model_in(path)
    return (folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns) if folder else None


def _as_path(reference: object) -> Path:
    if not isinstance(reference, str | os.PathLike):
        raise ConfigError(f"A model is a name or a folder, not a {type(reference).__name__}.")
    return Path(reference).expanduser()


def _model_in(path: Path) -> Path | None:
    """Return the folder itself, or the model within a run's folder."""
    for folder in (path, path / "model"):
        wait_for_swap(folder)
        if (folder / MANIFEST).is_file():
            return folder
    return None

"""Loads a model by its name, its folder or its MLflow address."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sts.errors import DataError
from sts.model import DEFAULT_MODEL
from sts.model.lookup import edition_note, find_model, is_uri, modification_stamp
from sts.validation import check_integer

if TYPE_CHECKING:
    from sts.model.model import Model

log = logging.getLogger(__name__)


def load(model: str | Path = DEFAULT_MODEL, *, max_characters: int | None = None) -> "Model":
    """Load a model.

    Loading runs no code from the model's files. What a model needs besides them, such as an
    encoder, is downloaded when it first scores.

    Args:
        model: A ready model, such as `fast`, or `basic`, which needs no download; one edition of
            it, such as `fast@1`, whose scores never change; a folder from `sts train`, `sts build`
            or `sts run`; or an MLflow URI such as `runs:/ID/model`.
        max_characters: The longest text to accept, in place of the model's own limit.

    Returns:
        The model, ready for `predict` and `explain`.

    Raises:
        StsError: If there is no such model, or it is damaged or from a newer release.

    Examples:
        >>> sts.load("basic").predict([("It rains.", "It rains."), ("It rains.", "")])
        array([5., 0.])
    """
    if is_uri(model):
        from sts.tracking.models import load_logged_model

        loaded = load_logged_model(str(model))
    else:
        folder = find_model(model)
        from sts.model.model import load_model

        loaded = load_model(folder)
    if max_characters is None:
        return loaded
    return replace(loaded, max_characters=check_integer("max_characters", max_characters))


def load_for_texts(model: str, texts: Sequence[str], max_characters: int) -> "Model":
    """Load a model for the texts of a command line, unless one of them is too long."""
    check_lengths(texts, max_characters)
    return load(model, max_characters=max_characters)


@contextmanager
def loading(model: str, max_characters: int) -> Iterator[Callable[[], "Model"]]:
    """Check a model's name now, and yield a function that loads it once the files are checked."""
    found, loaded = model if is_uri(model) else find_model(model), []

    def load_now() -> "Model":
        loaded.append(load(found, max_characters=max_characters))
        return loaded[-1]

    yield load_now
    # A file's rows have no place for it, as programs rely on their columns.
    if loaded and (note := edition_note(loaded[-1])):
        log.info(note)


def check_lengths(texts: Sequence[str], max_characters: int) -> None:
    """Refuse the texts of a command line if one is too long."""
    if (longest := max(map(len, texts), default=0)) > max_characters:
        raise DataError(
            f"A text has {longest:,} characters. Shorten it, or raise --max-characters from "
            f"{max_characters:,}."
        )


def as_model(model: "str | Path | Model") -> "Model":
    """Return a model as it is, or else load it once and keep it."""
    from sts.model.model import Model

    return model if isinstance(model, Model) else _cached(model, modification_stamp(model))


@lru_cache(maxsize=4)
def _cached(model: str | Path, _stamp: object) -> "Model":
    """Load a model once for each stamp, so that a folder that was trained again is read again."""
    return load(model)

"""Loads a model by its name, folder or URI, and scores texts with it in one call."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from sts.errors import DownloadError
from sts.model import DEFAULT_MODEL
from sts.model.lookup import find_model, is_uri, modification_stamp
from sts.validation import check_integer

if TYPE_CHECKING:
    from sts.arrays import Floats
    from sts.model.model import Model


def load(model: str | Path = DEFAULT_MODEL, *, max_characters: int | None = None) -> "Model":
    """Load a model.

    Loading runs no code from the model's files. What a model needs besides them, such as an
    encoder, is downloaded when it first scores.

    Args:
        model: A ready model, such as `fast`, or `basic`, which needs no download; one edition of
            it, such as `fast@1`, whose scores never change; a folder from `sts train` or `sts run`;
            or an MLflow URI such as `runs:/ID/model`.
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


@overload
def similarity(first: str, second: str, model: "str | Path | Model" = ...) -> float: ...
@overload
def similarity(first: Any, second: Any = ..., model: "str | Path | Model" = ...) -> Any: ...


def similarity(
    first: Any, second: Any = ..., model: "str | Path | Model" = DEFAULT_MODEL
) -> "float | Floats":
    """Score how alike two texts are in meaning.

    Args:
        first: One text, or a sequence of them. Without `second`, one pair, or pairs as
            `Model.predict` takes them.
        second: The other text, or a sequence of them. Two sequences are matched by position, and
            one text beside a sequence is scored with each of its texts.
        model: A `Model`, or anything that `load` takes. That is loaded once and kept.

    Returns:
        The score, or an array of scores for sequences. With a ready model, a score runs from 0
        (unrelated) to 5 (the same in meaning). It is NaN where a text is None or NaN.

    Raises:
        StsError: If the arguments are not texts, a text is too long, or the model cannot be had.

    Examples:
        >>> sts.similarity(["It rains.", None], "It rains.", model="basic")
        array([ 5., nan])
    """
    return _measured(first, second, model, is_coverage=False)


@overload
def coverage(answer: str, reference: str, model: "str | Path | Model" = ...) -> float: ...
@overload
def coverage(answer: Any, reference: Any = ..., model: "str | Path | Model" = ...) -> Any: ...


def coverage(
    answer: Any, reference: Any = ..., model: "str | Path | Model" = DEFAULT_MODEL
) -> "float | Floats":
    """Measure how much of a reference an answer states.

    Args:
        answer: One answer, or a sequence of them. Without `reference`, pairs of an answer and its
            reference, as `Model.predict` takes them.
        reference: One reference, or a sequence of them. Two sequences are matched by position, and
            one text beside a sequence is paired with each of its texts.
        model: A `Model`, or anything that `load` takes. That is loaded once and kept.

    Returns:
        A share from 0 to 1, or an array of them for sequences. What an answer leaves out or
        contradicts lowers it, and what it adds hardly does. It is NaN where a text is None or NaN.

    Raises:
        StsError: If the arguments are not texts, a text is too long, or the model cannot be had.

    Examples:
        >>> sts.coverage(["It rains. The sky is grey.", ""], "It rains.", model="basic")
        array([1., 0.])
    """
    return _measured(answer, reference, model, is_coverage=True)


def _measured(
    first: Any, second: Any, model: "str | Path | Model", is_coverage: bool
) -> "float | Floats":
    from sts.model.inputs import pairs_from_arguments

    pairs, is_single = pairs_from_arguments(first, second)
    loaded = as_model(model)
    try:
        scores = loaded.coverage(pairs) if is_coverage else loaded.predict(pairs)
    except DownloadError as error:
        error.add_note('Or use model="basic", which needs no download.')
        raise
    return float(scores[0]) if is_single else scores


def as_model(model: "str | Path | Model") -> "Model":
    """Return a model as it is, or else load it once and keep it."""
    from sts.model.model import Model

    return model if isinstance(model, Model) else _cached(model, modification_stamp(model))


@lru_cache(maxsize=4)
def _cached(model: str | Path, _stamp: object) -> "Model":
    """Load a model once for each stamp, so that a folder that was trained again is read again."""
    return load(model)

"""Warns once when an English model is given texts in another language."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sts.model import MULTILINGUAL_MODEL
from sts.model.inputs import GivenPair
from sts.text.language import is_other_language

log = logging.getLogger(__name__)

_is_checked = ContextVar("is_checked", default=False)


def with_language_check(pairs: Iterable[GivenPair], edition: str | None) -> Iterable[GivenPair]:
    """Pass pairs on to a model of this edition, and warn after the last if some do not suit it."""
    return _checked(pairs, edition) if is_english(edition) and not _is_checked.get() else pairs


@contextmanager
def language_checked(texts: Iterable[str], edition: str | None) -> Iterator[None]:
    """Warn now about the texts, and not again for each batch of them that the block scores."""
    if is_english(edition) and not _is_checked.get():
        _warn(sum(map(is_other_language, texts)), "text(s) are not in English", edition)
    token = _is_checked.set(True)
    try:
        yield
    finally:
        _is_checked.reset(token)


def is_english(edition: str | None) -> bool:
    """Tell whether it is known to be. A model that a run has made may serve any language."""
    return edition is not None and edition.partition("@")[0] != MULTILINGUAL_MODEL


def _checked(pairs: Iterable[GivenPair], edition: str | None) -> Iterator[GivenPair]:
    count = 0
    for first, second in pairs:
        count += is_other_language(first or "") or is_other_language(second or "")
        yield first, second
    _warn(count, "pair(s) have a text that is not in English", edition)


def _warn(count: int, what: str, edition: str | None) -> None:
    if count:
        log.warning(
            "%s %s, and %s knows no other language. Use the model %s for them.",
            *(f"{count:,}", what, edition, MULTILINGUAL_MODEL),
        )

"""Warns when an English model is given texts in another language."""

import logging
from collections.abc import Iterable, Iterator

from sts.model import MULTILINGUAL_MODEL
from sts.model.inputs import GivenPair
from sts.text.language import is_other_language
from sts.wording import counted

log = logging.getLogger(__name__)


def is_english(edition: str | None) -> bool:
    """Tell whether a model is known to be for English. One from a run may serve any language."""
    return edition is not None and edition.partition("@")[0] != MULTILINGUAL_MODEL


def check_language(texts: Iterable[str], edition: str | None) -> None:
    """Warn once if the edition is English and some of the texts are not."""
    if is_english(edition):
        count = sum(map(is_other_language, texts))
        _warn(count, "text", edition)


def with_language_check(pairs: Iterable[GivenPair], edition: str | None) -> Iterator[GivenPair]:
    """Yield the pairs, and then warn once if the edition is English and some of them are not."""
    count, applies = 0, is_english(edition)
    for first, second in pairs:
        count += applies and (is_other_language(first or "") or is_other_language(second or ""))
        yield first, second
    _warn(count, "pair", edition)


def _warn(count: int, noun: str, edition: str | None) -> None:
    if count:
        log.warning(
            "Found %s not in English, and %s knows no other language. Use the model %s for them.",
            *(counted(count, noun), edition, MULTILINGUAL_MODEL),
        )

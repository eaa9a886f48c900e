"""Words, stems and stop words, by rule alone: nothing here needs a download."""

import threading
from collections.abc import Iterable
from functools import lru_cache

import regex
import Stemmer

# Scripts written without spaces give one token a character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"\d+(?:[.,]\d+)+|[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+",
    regex.VERSION1,
)
_IRREGULAR_NEGATIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_IRREGULAR_NEGATIONS |= {"shan't": "shall not", "ain't": "is not"}
_CLITICS = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'m": " am"}
_CLITICS |= {"'d": " would", "'s": ""}
_EXPANSIONS = _IRREGULAR_NEGATIONS | _CLITICS
_CONTRACTION = regex.compile(
    rf"\b(?:{'|'.join(_IRREGULAR_NEGATIONS)})\b|(?<=\w ?)(?:{'|'.join(_CLITICS)})\b(?!')"
)
_INITIALISM = regex.compile(r"\b(?:\p{L}\.){2,}")

NEGATORS = frozenset(
    "no not never none nobody nothing nowhere neither nor without".split()  # noqa: SIM905
)
# Function words only. Left out are the negators, which turn a meaning round, and "us" (U.S.).
STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every such other another both either all
    i me my mine myself we our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how there here
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must
    and but or if because as until while so than then although though whether
    of at by for with about against between into onto through during before after above below
    to from up down in out on off over under upon within
    again also just only very too own same more most further once
    """.split()  # noqa: SIM905
)

_per_thread = threading.local()  # A stemmer must not be shared between threads.


def split_words(text: str) -> tuple[str, ...]:
    """The lower-cased words of a normalised text, with contractions spelled out.

    A text with no word in it gives its symbols instead, so that `?!` and `+++` do not compare as
    two equal empty lists.
    """
    text = text.casefold()
    if "'" in text or "cannot" in text:
        text = _CONTRACTION.sub(lambda match: _EXPANSIONS[match[0]], text)
    text = _INITIALISM.sub(lambda match: match[0].replace(".", "") + " ", text)
    return tuple(_WORD.findall(text) or "".join(text.split()))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The Snowball English (Porter2) stem of a lower-cased word."""
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english", 0)
    return _per_thread.stemmer.stemWord(word)


def without_stop_words(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in STOP_WORDS)

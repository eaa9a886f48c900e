"""Words, stems and stop words are found by rule alone, so nothing here needs a download."""

import re
import threading
from collections.abc import Iterable
from itertools import filterfalse
from string import ascii_letters, digits

import regex
import Stemmer

from sts.cache import word_cache

# Scripts written without spaces give one token a character.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"\d+(?:[.,]\d+)+|[{UNSPACED_SCRIPTS}]\p{{M}}*"
    rf"|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+",
    regex.VERSION1,
)
_ASCII_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[a-z0-9]+")  # The same, and faster.
# Lowers the letters, keeps digits and line ends, and makes a space of every other byte.
_ASCII_FOLDING = bytes(
    ord(character.lower() if character in f"{ascii_letters}{digits}\n" else " ")
    for character in map(chr, range(256))
)
_NEGATIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_NEGATIONS |= {"shan't": "shall not", "ain't": "is not"}
_CLITICS = {"'re": " are", "'ve": " have", "'ll": " will", "'m": " am", "'d": " would", "'s": ""}
_EXPANSIONS = _NEGATIONS | _CLITICS | {"n't": " not"}
# A pattern that begins with a fixed character is found much faster, hence the late look behind.
_CLITIC = regex.compile(rf"'(?<=\w ?')(?:{'|'.join(each[1:] for each in _CLITICS)})\b(?!')")
_CONTRACTION = regex.compile(
    rf"\b(?:{'|'.join(_NEGATIONS)})\b|n't(?<=\w ?n't)\b(?!')|{_CLITIC.pattern}"
)
_INITIALISM = regex.compile(r"\b(?:\p{L}\.){2,}")
# Quick tests that spare most texts the slower patterns.
_MAYBE_INITIALISM = re.compile(r"\..\.")
_DECIMAL_POINT, _THOUSANDS_COMMA = re.compile(r"\.[0-9]"), re.compile(r",[0-9]")
_CASED_WORD = regex.compile(r"(?:\p{L}\.){2,}|\p{L}[\p{L}\p{M}\p{N}]*|[.!?:\"]")
_ASCII_CASED_WORD = re.compile(r"[A-Za-z](?:\.(?:[A-Za-z]\.)+|[A-Za-z0-9]*)|[.!?:\"]")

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
    """Return the lower-cased words of a normalised text, with contractions spelled out.

    A text with no word in it gives its symbols instead, so that `?!` and `+++` do not compare as
    two equal empty lists.
    """
    text = text.casefold()
    if "n't" in text or "cannot" in text:
        text = _CONTRACTION.sub(_expansion, text)
    elif "'" in text:
        text = _CLITIC.sub(_expansion, text)
    if _MAYBE_INITIALISM.search(text):
        text = _INITIALISM.sub(lambda match: match[0].replace(".", "") + " ", text)
    if not text.isascii():
        words = _WORD.findall(text)
    elif _DECIMAL_POINT.search(text) or _THOUSANDS_COMMA.search(text):
        words = _ASCII_WORD.findall(text)
    else:
        words = alphanumeric_runs(text)
    return tuple(words or "".join(text.split()))


def split_cased_words(text: str) -> list[str]:
    """Return the words that begin with a letter, as written, and marks that precede a capital."""
    return (_ASCII_CASED_WORD if text.isascii() else _CASED_WORD).findall(text)


def alphanumeric_runs(text: str) -> list[str]:
    """Return the lower-cased runs of letters and digits in an ASCII text."""
    return text.encode().translate(_ASCII_FOLDING).decode().split()


def _expansion(contraction: re.Match[str]) -> str:
    return _EXPANSIONS[contraction[0]]


@word_cache
def stem(word: str) -> str:
    """Return the Snowball English (Porter2) stem of a lower-cased word."""
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english", 0)
    return _per_thread.stemmer.stemWord(word)


def without_stop_words(words: Iterable[str]) -> tuple[str, ...]:
    """Return the content words among lower-cased words."""
    return tuple(filterfalse(STOP_WORDS.__contains__, words))

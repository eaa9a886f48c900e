"""Tells whether a text is plainly in another language than English. In doubt, it says no."""

import re
from functools import cache
from itertools import chain
from typing import Any

import regex

from sts.cache import bounded_cache
from sts.text.frozen.frequencies import common_words
from sts.text.frozen.words import UNSPACED_SCRIPTS

# These are common in English and in no other language, and so settle most texts at once.
_PLAINLY_ENGLISH = frozenset(
    [
        "the",
        "The",
        "and",
        "with",
        "that",
        "this",
        "you",
        "have",
        "from",
        "which",
        "were",
        "what",
        "What",
    ]
)
_ASCII_WORD = re.compile(r"[a-z']{3,}")
_WORD = regex.compile(
    rf"[{UNSPACED_SCRIPTS}]{{1,2}}|(?<![\w./@;-])[\p{{L}}\p{{M}}']+(?![\w/@&]|\.\w)"
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_PARTS_OF_NAMES = {"al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "van", "von"}
_NO_LANGUAGE = "zxx"  # The identifier's class for code, numbers and the like.
_CHARACTERS_READ = 300
_FEWEST_WORDS, _FEWEST_RARE_WORDS = 3, 2
# A word with less information than this is common enough to count as English.
_COMMON = 5.5
# The identifier's lead over English, as a log ratio.
_LEAST_LEAD, _SURE_LEAD = 15.0, 45.0
# A language's everyday words have less information than this.
_EVERYDAY = 4.5
_WORDFREQ_CODES = {"bs": "sh", "hr": "sh", "sr": "sh", "nn": "nb", "no": "nb", "tl": "fil"}
# It opens with a capital, and has a full stop or no figures.
_SENTENCE = regex.compile(r"\W*\p{Lu}(\D*$|.*\p{L}[.!?])", regex.DOTALL)
_MOST_WORDS_OF_A_NAME = 4


def is_other_language(text: str) -> bool:
    """Tell whether a text has a few words that are no names or codes, and are not English."""
    start = text[:_CHARACTERS_READ]
    if not _PLAINLY_ENGLISH.isdisjoint(start.split()):
        return False
    # This is the cheap half of the full test, for the texts that need no more.
    if start.isascii() and not _are_mostly_rare(set(_ASCII_WORD.findall(start.lower()))):
        return False
    return _is_other_language(start)


@bounded_cache(10_000)
def _is_other_language(text: str) -> bool:
    words = [word for word in _WORD.findall(text) if len(word) > 1 or _UNSPACED.match(word)]
    plain = {word for word in words if word == word.lower()} - _PARTS_OF_NAMES
    capitals = sum(word != word.lower() for word in words[1:])
    if len(words) < _FEWEST_WORDS or not plain or capitals > len(words) / 2:
        return False
    if sum(map(bool, map(_OTHER_SCRIPT.match, words))) > len(words) / 2:
        return True
    if _is_list_of_names(text):
        return False
    long = {word.lower() for word in words if len(word) > 2}
    if not _are_mostly_rare(long, is_accented=not all(map(str.isascii, words))):
        return False
    scores = dict(_identifier().rank(" ".join(words)))
    language = max(scores, key=scores.__getitem__)
    lead = scores[language] - max(scores["en"], scores[_NO_LANGUAGE])
    if lead <= _LEAST_LEAD:
        return False
    # The identifier goes by spelling, which names share with a language. They lack its words.
    is_sentence = _SENTENCE.match(text) is not None
    if not (everyday := _everyday_words(language)):  # wordfreq does not know the language.
        return is_sentence or (lead > _SURE_LEAD and len(words) > _MOST_WORDS_OF_A_NAME)
    own = {word.lower() for word in words} - _PARTS_OF_NAMES
    return len(own & everyday) >= (max(1, len(own) / 5) if is_sentence else max(2, len(own) / 4))


def _is_list_of_names(text: str) -> bool:
    """Tell whether commas cut a text into short items, and no capital makes it a sentence."""
    items = text.split(",")
    is_short = len(text.split()) < _MOST_WORDS_OF_A_NAME * len(items)
    return len(items) > 1 and is_short and not _SENTENCE.match(text)


def _are_mostly_rare(words: set[str], is_accented: bool = False) -> bool:
    rare = len(words - common_words(_COMMON))
    return rare >= _FEWEST_RARE_WORDS and 2 * rare + is_accented > len(words)


@cache
def _everyday_words(language: str) -> frozenset[str]:
    """Return a language's most frequent words, less those of English, or none if it has no list."""
    from wordfreq import available_languages, read_cBpack

    if not (path := available_languages("small").get(_WORDFREQ_CODES.get(language, language))):
        return frozenset()
    bands = read_cBpack(path)[: round(100 * _EVERYDAY)]  # There is a band for each hundredth.
    return frozenset(chain.from_iterable(bands)) - common_words(_EVERYDAY)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)

"""Tells names from other words, also at the start of a sentence, where a capital says nothing."""

from functools import cache
from pathlib import Path

from sts.text.frozen.details import dates
from sts.text.frozen.quantities import number_word_value
from sts.text.frozen.words import NEGATORS, STOP_WORDS, stem
from sts.text.sentence import Sentence

ORDINARY_STEMS = Path(__file__).with_name("ordinary.txt")
_TITLES = frozenset({"Mr", "Mrs", "Ms", "Dr", "St", "Prof"})


def find_names(sentence: Sentence) -> list[str]:
    """Return the words of a text that are names, as written and each once. Dates are left out.

    At the start of a sentence and in a headline, only a word that is not ordinary is a name.
    """
    words = sentence.cased_words
    others = STOP_WORDS | NEGATORS | {each.text.casefold() for each in dates(sentence)}
    content = [word for word in words if len(word) > 3 and word.casefold() not in STOP_WORDS]
    is_headline = len(content) > 3 and not any(word[0].islower() for word in content)
    whole = set(sentence.words) - others  # The "Isn" of "Isn't" is no whole word.
    found = []
    for earlier, before, word in zip(["", "", *words], ["", *words], words, strict=False):
        key = word.casefold().replace(".", "")
        if word[0].isupper() and key in whole and number_word_value(key) is None:
            is_inside = before[:1].isalpha() or earlier in _TITLES
            if (is_inside and not is_headline) or not is_ordinary(key):
                found.append(word)
    return list(dict.fromkeys(found))


def is_ordinary(word: str) -> bool:
    """Tell whether English often writes a word in lower case, like `water` and unlike `paris`."""
    return stem(word.casefold()) in _ordinary_stems()


@cache
def _ordinary_stems() -> frozenset[str]:
    return frozenset(ORDINARY_STEMS.read_text(encoding="utf-8").partition("\n")[2].split())

"""Writes the numerals and legal forms in names in one way, so that only the name itself differs."""

import re
from typing import NamedTuple

from sts.text.frozen.quantities import ORDINALS, SPELLED_OUT
from sts.text.frozen.words import STOP_WORDS

_TENS, _ONES = ("", "x", "xx", "xxx"), ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
# Higher Roman numerals are more often words or initials: mix, DC, Li.
_ROMAN = {_TENS[number // 10] + _ONES[number % 10]: number for number in range(1, 40)}
_WORDS = {word: number for number, word in SPELLED_OUT.items()} | ORDINALS
_COMPOUND = re.compile(rf"(?i)\b(\w+ty)[- ]({'|'.join(w for w in _WORDS if 0 < _WORDS[w] < 10)})\b")
_TOKEN = re.compile(r"(?<![\w'’])(?:(\d+)(?i:st|nd|rd|th)|[A-Za-z]+)(?![\w'’])")
_WORD_BEFORE = re.compile(r"([^\W\d_]{2,})\.? $")
_LONGEST_WORD, _WORDS_OF_A_NAME = 30, 8
_JOINING_WORDS = ("the", "of", "and", "for", "i")

_SPELT_OUT_FORMS = {
    "limited": "ltd",
    "incorporated": "inc",
    "corporation": "corp",
    "company": "co",
    "comp": "co",
    "proprietary": "pty",
    "private": "pvt",
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "public limited company": "plc",
    "aktiengesellschaft": "ag",
    "holding": "holdings",
    "holdings": "holdings",
    "group": "group",
}
_SHORT_FORMS = (
    "ltd inc corp co llc llp lp plc pty pte pvt gmbh mbh ag ug ohg kgaa sa sas sarl srl sl bv nv "
    "ab oy oyj asa aps ltda sdn bhd cie"
)
_SHORT_FORM = "|".join(r"\.?".join(form) for form in _SHORT_FORMS.split())
# Alone, KG is a weight and Spa a place.
_LEGAL_FORM = re.compile(
    rf"(?i)[\s,]+(?:(?:&|and|und)\s+)?\(?({'|'.join(_SPELT_OUT_FORMS)}|{_SHORT_FORM}"
    r"|co\.? kg|s\.p\.a|a/s)\.?\)?$"
)


class Name(NamedTuple):
    """Holds a text with digits for its numerals, and apart from it the legal form at its end."""

    text: str
    legal_form: str


def standard_name(text: str) -> Name:
    """Return `Ward 9` for `Ward IX` or `Ward Nine`, and `Zarn` with `ltd` for `Zarn Limited`."""
    text, forms = " ".join(text.split()), list[str]()
    while (found := _LEGAL_FORM.search(text, max(0, len(text) - 2 * _LONGEST_WORD))) and _is_form(
        found
    ):
        form = found[1].casefold().replace(".", "")
        forms.insert(0, _SPELT_OUT_FORMS.get(form, form))
        text = text[: found.start()]
    return Name(_TOKEN.sub(_digits, _COMPOUND.sub(_sum, text)), " ".join(forms))


def is_name(text: str) -> bool:
    """Tell whether a text reads as a name or a label, and not as a sentence."""
    words = text.split()
    has_grammar = any(word in STOP_WORDS and word not in _JOINING_WORDS for word in words)
    return (
        len(words) <= _WORDS_OF_A_NAME
        and not has_grammar
        and not text.rstrip().endswith(("?", "!"))
    )


def _is_form(found: re.Match[str]) -> bool:
    """Tell a legal form from the last word of a sentence, such as `Parking is limited`."""
    before = found.string[: found.start()].rpartition(" ")[2]
    is_word = found[1] in _SPELT_OUT_FORMS and not found.string.islower()
    return bool(before) and before.casefold() not in STOP_WORDS and not is_word


def _sum(found: re.Match[str]) -> str:
    tens, ones = (_WORDS.get(word.casefold()) for word in found.groups())
    return f"{tens + ones:g}" if tens and ones else found[0]


def _digits(found: re.Match[str]) -> str:
    word = found[0].casefold()
    if found[1] or word in _WORDS:
        return found[1] or f"{_WORDS[word]:g}"
    is_roman = word in _ROMAN and (
        _is_numbering(found) if len(word) == 1 else not found[0].istitle()
    )
    return str(_ROMAN[word]) if is_roman else found[0]


def _is_numbering(letter: re.Match[str]) -> bool:
    """Tell whether an I, V or X numbers the word before it, and is no pronoun or initial."""
    text, (start, end) = letter.string, letter.span()
    before = _WORD_BEFORE.search(text, max(0, start - _LONGEST_WORD), start)
    goes_on = text[end : end + 1] in (".", "-") and end + 1 < len(text)
    is_pronoun = letter[0] == "I" and text[end + 1 : end + 2].islower() and text[end] == " "
    return (
        bool(before and before[1].casefold() not in STOP_WORDS) and not goes_on and not is_pronoun
    )

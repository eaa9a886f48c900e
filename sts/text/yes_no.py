"""Reads whether a text answers yes or no."""

import re
from typing import NamedTuple

from sts.text.frozen.words import STOP_WORDS, split_words

_YES = "yes yeah yep yup true oui ja sí sì tak evet да نعم 是 对 네"
_NO = "no nope nah false nein não nee nie hayır нет لا 否 错 아니요"
_PLAIN = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
# These answer a question too, but in a reference they may mean something else: right, or left.
_AGREEING = "correct right affirmative indeed absolutely certainly definitely course sure y t"
_DISAGREEING = "incorrect wrong untrue negative non n f"
_LOOSE = dict.fromkeys(_AGREEING.split(), True) | dict.fromkeys(_DISAGREEING.split(), False)
_DENIALS = frozenset({"not", "never", "不"})
_FILLERS = STOP_WORDS | {"answer", "statement", "claim", "think", "believe", "really", "way"}
_AUXILIARIES = frozenset("is are was were do does did has have can will so".split())  # noqa: SIM905
_SUBJECTS = frozenset("it they he she i we you there that this the a an".split())  # noqa: SIM905
# A full stop before a number ends nothing: "No. 10".
_PHRASE = re.compile(r"(.+?)(?:[,;:!]+|\.+(?!\s?\d)|\s-\s|\s(?=because|since|but\b)|$)\s*")


class YesNo(NamedTuple):
    """A text's yes or no, the phrase that says it, and the rest of the text."""

    value: bool
    phrase: str
    rest: str


def opening_yes_no(text: str) -> YesNo | None:
    """Return the plain yes, no, true or false with which a normalised text opens, if it does.

    The `rest` is empty if it only repeats that, as in `No, it is not.`
    """
    if not (first := _PHRASE.match(text)) or not (words := split_words(first[1])):
        return None
    if _is_bare(words) and not _PLAIN.keys().isdisjoint(words):
        phrase, rest = first[1], text[first.end() :]
    elif _opens_with_answer(words):
        phrase, _, rest = text.partition(" ")
    else:
        return None
    value = _value(split_words(phrase))
    is_echo = _is_bare(split_words(rest))
    return None if value is None else YesNo(value, phrase, "" if is_echo else rest)


def any_yes_no(text: str) -> YesNo | None:
    """Return the first phrase of a normalised text that says yes or no in any way."""
    if found := opening_yes_no(text):
        return found
    for phrase in _PHRASE.findall(text):
        words = split_words(phrase)
        may_answer = words and (_is_bare(words) or words[-1] in _PLAIN)
        if may_answer and (value := _value(words)) is not None:
            return YesNo(value, phrase, text)
    return None


def _is_bare(words: tuple[str, ...]) -> bool:
    return not set(words) - _FILLERS - _DENIALS - _PLAIN.keys() - _LOOSE.keys()


def _opens_with_answer(words: tuple[str, ...]) -> bool:
    """Tell `no it sinks` from `no current flows`, and from `yes and no`."""
    first, second, *_ = *words, ""
    is_plain_yes = first == "yes" and second not in ("and", "or", "no")
    return is_plain_yes or (first in _PLAIN and second in _SUBJECTS)


def _value(words: tuple[str, ...]) -> bool | None:
    """Return what a phrase says, or None if it says both or neither."""
    said = {_PLAIN[word] for word in words if word in _PLAIN}
    said = said or {_LOOSE[word] for word in words if word in _LOOSE}
    is_denied = not _DENIALS.isdisjoint(words)
    if not said:
        return not is_denied if is_denied or words[-1] in _AUXILIARIES else None
    if len(said) > 1 or (is_denied and "sure" in words):
        return None
    return said.pop() != (is_denied and words[0] not in _PLAIN)

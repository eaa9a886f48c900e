"""These rules change a sentence's meaning with a small edit, or reword it and keep the meaning.

They use no parser, so what they write is now and then ungrammatical. Each gives None for a
sentence that it does not fit.
"""

import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from sts.text.frozen.details import WEEKDAYS, names, negations, numbers
from sts.text.frozen.opposites import listed_opposites
from sts.text.frozen.quantities import SPELLED_OUT
from sts.text.frozen.words import STOP_WORDS
from sts.text.sentence import Sentence


class Rule(NamedTuple):
    """Rewrites a sentence. One that fits few weighs more, so that all give about as many pairs."""

    apply: Callable[[str, Random], str | None]
    weight: float


_AUXILIARY = re.compile(r"\b(is|are|was|were|will|can|could|should|would|must|has|have|had)\b")
_NEGATOR = re.compile(r" (not|never)\b")
_NOUN_PHRASE = r"(?:[Aa]n?|[Tt]he) (?:[a-z]+ )?[a-z]+"
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_PHRASE_END = r"(?=[.,;]|$| (?:in|on|at|with|for|to|from|and|of|over|after)\b)"
_CLAUSE = re.compile(
    rf"^(?P<agent>{_NOUN_PHRASE}|{_NAME}) "
    r"(?P<verb>(?P<auxiliary>is|are|was|were) (?P<ongoing>[a-z]+)ing|[a-z]{2,}(?:ed|[^su']s)) "
    rf"(?P<patient>{_NOUN_PHRASE}|{_NAME}){_PHRASE_END}"
)
_LINKED_PHRASES = re.compile(
    rf"\b(?P<left>{_NOUN_PHRASE}|{_NAME}) (?P<link>to|on|into|behind|over|under|than|against|from) "
    rf"(?P<right>{_NOUN_PHRASE}|{_NAME}){_PHRASE_END}"
)
_COORDINATION = re.compile(r"\b((?:[Aa] |[Tt]he )?\w+) and ((?:a |the )?\w+)\b")
_CLOSING_PHRASE = re.compile(r" ((?:in|on|at|after|during|because|when|if) [^,.]{4,40})([.?]?)$")
_PARTICIPLES = {"rid": "ridden", "hold": "held", "eat": "eaten", "cutt": "cut", "driv": "driven"}
_PARTICIPLES |= {"mak": "made", "tak": "taken", "throw": "thrown", "sing": "sung", "hitt": "hit"}
_OTHER_NAMES = "Ghana Norway Toledo Osaka Okafor Lindqvist Helen Marco Unilever Chile Leeds Priya"


def _negate(text: str, random: Random) -> str | None:
    if negations(Sentence(text)):
        return _NEGATOR.sub("", text, count=1)
    return _AUXILIARY.sub(rf"\1 {random.choice(['not', 'not', 'never'])}", text, count=1)


def _oppose(text: str, random: Random) -> str | None:
    opposites = listed_opposites()
    usable = opposites.keys() - {"on", "for", "over", "back"}  # These mostly oppose nothing.
    if not (words := [word for word in re.findall(r"[a-z]+", text) if word in usable]):
        return None
    word = random.choice(words)
    return _replace(text, word, random.choice(opposites[word][:2]))


def _change_number(text: str, random: Random) -> str | None:
    found = [each for each in numbers(Sentence(text)) if 1 < each.value < 1e12]
    if not found:
        return None
    quantity = random.choice(found)
    numeral = re.split(r"[ %-]", quantity.text)[0]
    if numeral.casefold() in SPELLED_OUT.values():
        return _replace(text, numeral, SPELLED_OUT[random.randint(2, 12)])
    if not numeral.isdecimal():
        return None
    value = int(numeral)
    changed = random.choice([value * 10, value * 2, value + random.randint(1, 9)])
    return _replace(text, numeral, str(changed))


def _change_name(text: str, random: Random) -> str | None:
    days = [day.title() for day in WEEKDAYS]
    if named_days := [day for day in days if day in text]:
        return _replace(text, named_days[0], random.choice(days))
    if not (found := names(Sentence(text))):
        return None
    return _replace(text, random.choice(found).text, random.choice(_OTHER_NAMES.split()))


def _swap_roles(text: str, _: Random) -> str | None:
    if clause := _CLAUSE.search(text):
        return _exchange(text, clause.span("agent"), clause.span("patient"))
    if linked := _LINKED_PHRASES.search(text):
        return _exchange(text, linked.span("left"), linked.span("right"))
    return None


def _make_passive(text: str, _: Random) -> str | None:
    if not (clause := _CLAUSE.search(text)):
        return None
    if root := clause["ongoing"]:
        verb = f"{clause['auxiliary']} being {_PARTICIPLES.get(root, root + 'ed')}"
    elif clause["verb"].endswith("ed"):
        verb = f"was {clause['verb']}"
    else:
        verb = f"is {clause['verb'].removesuffix('s').removesuffix('e')}ed"
    agent = _inside_sentence(clause["agent"])
    return _capitalised(f"{clause['patient']} {verb} by {agent}{text[clause.end() :]}")


def _respell_number(text: str, _: Random) -> str | None:
    for value, word in SPELLED_OUT.items():
        for old, new in ((word, str(value)), (str(value), word)):
            if value > 1 and re.search(rf"(?i)(^| ){old} ", text):
                return _capitalised(re.sub(rf"(?i)(^| ){old} ", rf"\g<1>{new} ", text, count=1))
    return None


def _swap_conjuncts(text: str, _: Random) -> str | None:
    both = _COORDINATION.search(text)
    if not both or STOP_WORDS & {both[1].casefold(), both[2].casefold()}:
        return None
    return _exchange(text, both.span(1), both.span(2))


def _front_phrase(text: str, _: Random) -> str | None:
    if not (closing := _CLOSING_PHRASE.search(text)):
        return None
    return _capitalised(f"{closing[1]}, {_inside_sentence(text[: closing.start()])}{closing[2]}")


def _replace(text: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}(?!\w)", new, text, count=1)


def _exchange(text: str, left: tuple[int, int], right: tuple[int, int]) -> str:
    first, second = _inside_sentence(text[slice(*left)]), text[slice(*right)]
    return _capitalised(
        text[: left[0]] + second + text[left[1] : right[0]] + first + text[right[1] :]
    )


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _inside_sentence(text: str) -> str:
    is_function_word = text.partition(" ")[0].casefold() in STOP_WORDS
    return text[:1].lower() + text[1:] if is_function_word else text


CHANGES = (
    Rule(_negate, 1),
    Rule(_oppose, 1),
    Rule(_change_number, 3),
    Rule(_change_name, 1.5),
    Rule(_swap_roles, 2.5),
)
PARAPHRASES = (
    Rule(_make_passive, 3),
    Rule(_respell_number, 2),
    Rule(_swap_conjuncts, 1.5),
    Rule(_front_phrase, 1),
)

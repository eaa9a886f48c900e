"""The kinds of detail on which two texts differ, by rule (Shareghi 2013, section 6.1.2)."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from sts.text.mentions import names, negations, numbers, quotations
from sts.text.sentence import Sentence
from sts.text.words import STOP_WORDS, stem

# Not `of`, which mostly belongs to its noun, and `to` only before a determiner.
_PREPOSITIONS = frozenset(
    """
    about above across after against along among around at before behind below beneath beside
    between beyond by during for from in inside into near off on onto outside over past through
    throughout toward towards under underneath upon with within without
    """.split()  # noqa: SIM905
)
_DETERMINERS = frozenset("a an the my your his her its our their".split())  # noqa: SIM905
_LONGEST_OBJECT = 3


def _values_differ(
    find: Callable[[Sentence], Sequence[Any]], first: Sentence, second: Sentence
) -> bool:
    def values(sentence: Sentence) -> set[Hashable]:
        return {mention.value for mention in find(sentence)}

    return values(first) != values(second)


def _names_differ(first: Sentence, second: Sentence) -> bool:
    # Against all of the other's words: there the name may open the text, and go unnoticed.
    return any(
        name.value not in other.stems
        for own, other in ((first, second), (second, first))
        for name in names(own)
    )


def _phrases_differ(first: Sentence, second: Sentence) -> bool:
    return any(
        phrase.isdisjoint(other.stems)
        for own, other in ((first, second), (second, first))
        for phrase in _prepositional_objects(own)
    )


def _prepositional_objects(sentence: Sentence) -> list[set[str]]:
    """After each preposition, the stems of the first few content words in a row."""
    words, objects = sentence.words, []
    for at, word in enumerate(words[:-1]):
        if word in _PREPOSITIONS or (word == "to" and words[at + 1] in _DETERMINERS):
            found: set[str] = set()
            for following in words[at + 1 : at + 2 + _LONGEST_OBJECT]:
                if following in _PREPOSITIONS or (found and following in STOP_WORDS):
                    break
                if following not in STOP_WORDS:
                    found.add(stem(following))
            objects.append(found)
    return [each for each in objects if each]


def _negations_differ(first: Sentence, second: Sentence) -> bool:
    return len(negations(first)) != len(negations(second))


_RULES: dict[str, Callable[[Sentence, Sentence], bool]] = {
    "number": partial(_values_differ, numbers),
    "named entity": _names_differ,
    "quotation": partial(_values_differ, quotations),
    "prepositional phrase": _phrases_differ,
    "negation": _negations_differ,
}
TAGS = tuple(_RULES)


def tag_pair(first: str, second: str) -> tuple[str, ...]:
    """A tag says that the texts differ in that way, and not that this caused an error."""
    sentences = Sentence(first), Sentence(second)
    return tuple(tag for tag, differ in _RULES.items() if differ(*sentences))

"""The details that one sentence has and the other lacks."""

from collections import Counter
from collections.abc import Sequence

from sts.text.mentions import Mention, dates, names, negations, numbers, quotations
from sts.text.quantities import Quantity
from sts.text.sentence import Sentence

_MOST_NUMBERS = 50  # Beyond these, numbers match only as written, which bounds the work.


def differences(first: Sentence, second: Sentence) -> dict[str, tuple[list[str], list[str]]]:
    """For each kind of detail on which they differ, what only the first and only the second has."""
    sides = ((first, second), (second, first))
    found: dict[str, list[Sequence[Mention | Quantity]]] = {
        "numbers": [unmatched_numbers(numbers(a), numbers(b)) for a, b in sides],
        "dates": [unmatched(dates(a), dates(b)) for a, b in sides],
        "names": [unmatched_names(names(a), b) for a, b in sides],
        "negations": [unmatched(negations(a), negations(b)) for a, b in sides],
        "quotations": [unmatched(quotations(a), quotations(b)) for a, b in sides],
    }
    # A year is both a number and a date, and is shown once.
    for side, in_dates in enumerate(found["dates"]):
        years = {mention.text for mention in in_dates}
        found["numbers"][side] = [each for each in found["numbers"][side] if each.text not in years]
    return {
        kind: ([each.text for each in mine], [each.text for each in theirs])
        for kind, (mine, theirs) in found.items()
        if mine or theirs
    }


def unmatched(mine: Sequence[Mention], theirs: Sequence[Mention]) -> list[Mention]:
    """Each of theirs answers for one of mine."""
    if not mine or not theirs:
        return list(mine)
    available = Counter(mention.value for mention in theirs)
    left = []
    for mention in mine:
        if available[mention.value] > 0:
            available[mention.value] -= 1
        else:
            left.append(mention)
    return left


def unmatched_numbers(mine: Sequence[Quantity], theirs: Sequence[Quantity]) -> list[Quantity]:
    if not mine or not theirs:
        return list(mine)
    exact = {quantity[1:] for quantity in theirs}
    comparable = list({quantity[1:]: quantity for quantity in theirs}.values())[:_MOST_NUMBERS]
    return [
        quantity
        for quantity in mine
        if quantity[1:] not in exact and all(quantity.closeness(other) < 1 for other in comparable)
    ]


def unmatched_names(mine: Sequence[Mention], other: Sentence) -> list[Mention]:
    """Names that the other sentence does not hold in any case, as a word or as initials."""
    if not mine:
        return []
    present = {*other.stems, *other.words}
    return [name for name in mine if name.value not in present and not _abbreviates(name, other)]


def _abbreviates(name: Mention, other: Sentence) -> bool:
    return name.text.isupper() and len(name.value) > 1 and name.value in other.initials

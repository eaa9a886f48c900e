"""Quotes where two texts differ, in a few words that a reader can find in them."""

from collections.abc import Iterator
from itertools import islice

from sts.verdict.comparison import Edit, TermComparison
from sts.verdict.terms import Terms

NOTHING = "(nothing)"
_PLACES_SHOWN, _WORDS_SHOWN, _CHARACTERS_SHOWN = 2, 6, 70
# Edits with this few terms between them are quoted as one, which shows a swap as it reads.
_WIDEST_GAP = 2
_MOST_PARTS_OF_A_NAME = 6


def describe(comparison: TermComparison) -> str:
    """Return the first few differences, such as `order 17 / 71`. Conflicts go before the rest."""
    conflicts = islice(comparison.conflicts(), _PLACES_SHOWN) if comparison.is_english else ()
    wanted = list(conflicts) or comparison.edits[:_PLACES_SHOWN]
    shown = (place for place in _places(comparison) if any(_holds(place, edit) for edit in wanted))
    return "; ".join(dict.fromkeys(_quoted(comparison, place) for place in shown))


def _places(comparison: TermComparison) -> Iterator[Edit]:
    """Yield the edits, each widened to whole names, and joined with those close by."""
    place = None
    for edit in (_widened(each, *comparison.sides) for each in comparison.edits):
        if place:
            joined = Edit(*(range(a.start, b.stop) for a, b in zip(place, edit, strict=True)))
            gap = edit.first.start - place.first.stop
            if gap <= 0 or (gap <= _WIDEST_GAP and max(map(len, joined)) <= _WORDS_SHOWN):
                place = joined
                continue
            yield place
        place = edit
    if place:
        yield place


def _widened(edit: Edit, first: Terms, second: Terms) -> Edit:
    """Take in the shared terms that no space parts from an edit: `C++ / C`, not `++`."""
    for _ in range(_MOST_PARTS_OF_A_NAME):
        mine, theirs = edit
        left = first.is_joined(mine.start) or second.is_joined(theirs.start)
        right = first.is_joined(mine.stop) or second.is_joined(theirs.stop)
        edit = Edit(
            range(max(0, mine.start - left), min(len(first), mine.stop + right)),
            range(max(0, theirs.start - left), min(len(second), theirs.stop + right)),
        )
    return edit


def _holds(place: Edit, edit: Edit) -> bool:
    return all(a.start <= b.start and b.stop <= a.stop for a, b in zip(place, edit, strict=True))


def _quoted(comparison: TermComparison, place: Edit) -> str:
    quotes = list(map(_quote, comparison.sides, place))
    first, second = quotes[::-1] if comparison.is_swapped else quotes
    # A number says little without the word before it.
    if first[0].isdigit() and second[0].isdigit() and place.first.start:
        label = comparison.sides[0].written(place.first.start - 1)
        first = f"{label} {first}" if label.isalpha() and len(label) > 2 else first
    return f"{first} / {second}"


def _quote(terms: Terms, positions: range) -> str:
    if not positions:
        return NOTHING
    whole = terms.text[terms.spans[positions[0]][0] : terms.spans[positions[-1]][1]]
    shown = " ".join(whole.split(" ")[:_WORDS_SHOWN])[:_CHARACTERS_SHOWN]
    return whole if shown == whole else f"{shown}..."

"""Finds what only one of two texts has, or has in another place."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sts.data.pairs import Pair
from sts.text.frozen.frequencies import information, is_rare
from sts.text.frozen.spelling import is_typo, may_be_typo, spelling_key
from sts.text.frozen.words import stem
from sts.verdict.terms import Terms, split_terms

# These words, and the last word of these phrases, never tell two English texts apart.
_FILLERS = frozenset({"a", "an", "the", "please", "how do", "how can"})
# Shorter words that are one letter apart, such as json and bson, are too often both meant.
_SHORTEST_TYPO = 6
_VERY_RARE = 5.5  # Three in a million words.


class Edit(NamedTuple):
    """Holds the positions of the terms that the first and the second text have in one place."""

    first: range
    second: range


class TermComparison:
    """Aligns the terms of two texts, and holds the places where they differ.

    Args:
        pair: The texts, in either order.
        is_english: Whether to know English contractions, articles and ways to write an amount.

    Attributes:
        sides: The terms of both texts, in the texts' alphabetical order.
        is_swapped: Whether that is the reverse of the order given.
        edits: The places where the texts differ in more than spaces, hyphens or articles.
    """

    def __init__(self, pair: Pair, is_english: bool) -> None:
        # Of several equally good alignments, the one that is found depends on the order.
        self.is_swapped = pair[0] > pair[1]
        self.sides = split_terms((min(pair), max(pair)), is_english)
        self.is_english = is_english
        self.edits = [edit for edit in unaligned(*self._keys) if not self._is_cosmetic(edit)]

    @property
    def fewest_terms(self) -> int:
        """Return the number of terms in the shorter text."""
        return min(map(len, self.sides))

    def conflicts(self) -> Iterator[Edit]:
        """Yield the edits that add, drop or displace a specific term of an English text."""
        for edit in self.edits:
            if any(self._conflicts(side, at) for side in (0, 1) for at in edit[side]):
                yield edit

    @property
    def _keys(self) -> tuple[list[str], list[str]]:
        return self.sides[0].keys, self.sides[1].keys

    def _is_cosmetic(self, edit: Edit) -> bool:
        first, second = (
            [terms.keys[at] for at in positions if not self._is_filler(terms, at)]
            for terms, positions in zip(self.sides, edit, strict=True)
        )
        return _run_together(first) == _run_together(second)

    def _is_filler(self, terms: Terms, position: int) -> bool:
        phrase = " ".join(terms.keys[max(0, position - 1) : position + 1])
        is_listed = terms.keys[position] in _FILLERS or phrase in _FILLERS
        is_last = position == len(terms) - 1  # There, "a" is a grade and no article.
        return self.is_english and is_listed and not is_last and not terms.is_literal(position)

    def _conflicts(self, side: int, position: int) -> bool:
        terms = self.sides[side]
        key, others = terms.keys[position], self._unaligned[1 - side]
        if not terms.is_specific(position):
            return False
        if key in others:
            return not any(self._keeps_role(side, position, at) for at in others[key])
        if terms.is_literal(position):
            return True
        if any(_is_form_of(key, other) for other in others):
            return False
        # The network knows what `fluent` means, but may take a `refund` for a `receipt`.
        return information(key) >= _VERY_RARE or self._has_own_rare_word[1 - side]

    @cached_property
    def _has_own_rare_word(self) -> list[bool]:
        """Tell for each text whether its edits hold a rare word that the other text lacks."""
        return [
            any(key.isalpha() and is_rare(key) for key in own.keys() - set(theirs))
            for own, theirs in zip(self._unaligned, self._keys[::-1], strict=True)
        ]

    def _keeps_role(self, side: int, mine: int, theirs: int) -> bool:
        """Tell whether a term may mean the same at its position in the other text."""
        terms, others = self.sides[side], self.sides[1 - side]
        if self._moves_with_phrase(side, mine, theirs):
            return True
        if terms.is_number(mine):
            return False
        return self._names_keep_order or (_is_in_list(terms, mine) and _is_in_list(others, theirs))

    @cached_property
    def _names_keep_order(self) -> bool:
        """Tell whether the specific words that both texts have come in the same order."""
        names = {
            terms.keys[at]
            for terms in self.sides
            for at in range(len(terms))
            if terms.is_specific(at) and not terms.is_number(at)
        }
        names = names.intersection(*self._keys)
        first, second = ([key for key in keys if key in names] for keys in self._keys)
        return first == second

    def _moves_with_phrase(self, side: int, mine: int, theirs: int) -> bool:
        """Tell whether a term has moved along with an ordinary word, as in `to Oslo`."""
        terms, others = self.sides[side], self._unaligned[1 - side]
        for step in (-1, 1):
            at, other = mine + step, theirs + step
            while 0 <= at < len(terms) and other in others.get(key := terms.keys[at], ()):
                if at not in self._unaligned[side].get(key, ()):
                    break
                if not terms.is_specific(at) and key not in _FILLERS:
                    return True
                at, other = at + step, other + step
        return False

    @cached_property
    def _unaligned(self) -> list[dict[str, set[int]]]:
        """Return for each text the positions of the terms in its edits, by their keys."""
        found = [defaultdict[str, set[int]](set) for _ in self.sides]
        for side, keys in enumerate(self._keys):
            for position in chain.from_iterable(edit[side] for edit in self.edits):
                found[side][keys[position]].add(position)
        return list(map(dict, found))


def unaligned(first: list[str], second: list[str]) -> Iterator[Edit]:
    """Yield the stretches that the longest common subsequence of two lists leaves out."""
    # Numbers, since the library would compare strings by their hashes.
    number = {key: at for at, key in enumerate(chain(first, second))}
    blocks = Indel.editops([number[key] for key in first], [number[key] for key in second])
    mine = theirs = 0
    for block in blocks.as_matching_blocks():
        if (mine, theirs) != (block.a, block.b):
            yield Edit(range(mine, block.a), range(theirs, block.b))
        mine, theirs = block.a + block.size, block.b + block.size


def _is_in_list(terms: Terms, position: int) -> bool:
    """Tell whether a term stands beside `and` or `or`, where its place seldom matters."""
    return not {"and", "or"}.isdisjoint(terms.keys[max(0, position - 1) : position + 2])


def _run_together(keys: list[str]) -> str:
    """Join the parts of a compound, as in `no-op`. Two numbers stay apart."""
    return "".join(
        f" {key}" if before[-1:].isdigit() and key[0].isdigit() else key
        for before, key in pairwise(["", *keys])
    )


def _is_form_of(word: str, other: str) -> bool:
    """Tell whether two words differ only by inflection, a variant spelling or a typo."""
    if word[0] != other[0]:
        return False
    if stem(word) == stem(other) or spelling_key(word) == spelling_key(other):
        return True
    return any(
        len(typo) >= _SHORTEST_TYPO and may_be_typo(typo) and is_typo(typo, meant)
        for typo, meant in ((word, other), (other, word))
        if not may_be_typo(meant)
    )

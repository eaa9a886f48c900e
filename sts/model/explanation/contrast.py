"""Finds what sets two short texts apart, from the verdict's own comparison of them."""

from collections import Counter
from functools import cached_property

from sts.data.pairs import Pair
from sts.model.explanation.reasons import Reason
from sts.model.explanation.swaps import find_swap
from sts.text.differences import differences, has_phrase, in_phrases, opposites
from sts.text.frozen.words import NEGATORS, STOP_WORDS
from sts.text.language import is_other_language
from sts.text.names import is_ordinary
from sts.text.roots import root
from sts.text.sentence import Sentence
from sts.verdict.comparison import Edit, TermComparison, unaligned
from sts.verdict.marks import tokens
from sts.verdict.terms import Terms

# Rules of English find these, and would take each German noun for a name.
_ENGLISH_KINDS = ("negations", "names", "opposites")
# The words of these are quoted with the rest of the wording.
_NO_DETAILS = ("quotations", "spellings", "words")
_MOSTLY = 0.6
_ARTICLES = frozenset({"a", "an", "the"})
_FUNCTION_WORDS = STOP_WORDS | NEGATORS | {"s"}
_FUNCTION_ROOTS = frozenset(map(root, _FUNCTION_WORDS))


class Contrast:
    """Compares two short texts as the verdict does, and sorts what it finds into reasons.

    Args:
        pair: The texts.
        is_english: Whether the model is one for English.
    """

    def __init__(self, pair: Pair, is_english: bool) -> None:
        self._pair = pair
        self._comparison = TermComparison(pair, is_english)
        self._sides = self._comparison.sides[:: -1 if self._comparison.is_swapped else 1]
        self._edits = self._in_given_order(self._comparison.edits)

    @property
    def is_cosmetic(self) -> bool:
        """Tell whether the texts differ at most in such things as capitals and punctuation."""
        return not self._edits

    @property
    def shares_most_words(self) -> bool:
        """Tell whether most words of each text are in the other, wherever they stand."""
        first, second = (
            Counter(each for at, each in enumerate(roots) if _is_word(terms, at))
            for terms, roots in zip(self._sides, self._roots, strict=True)
        )
        return (first & second).total() >= _MOSTLY * max(1, first.total(), second.total())

    @cached_property
    def changed_counts(self) -> list[int]:
        """Return for each text how many of its terms the other lacks, or has in another place."""
        return [sum(len(edit[side]) for edit in self._edits) for side in (0, 1)]

    @property
    def kept_shares(self) -> list[float]:
        """Return for each text the share of its terms that the other has in the same order."""
        counts = zip(self.changed_counts, self._sides, strict=True)
        return [1 - count / max(1, len(terms)) for count, terms in counts]

    def own_specific_words(self, side: int) -> set[str]:
        """Return the roots of the names and rare words that only one text has."""
        terms, roots = self._sides[side], self._roots[side]
        specific = {roots[at] for at in _key_words(terms) if terms.is_specific(at)}
        return specific.difference(self._roots[1 - side])

    @cached_property
    def shared_words(self) -> list[str]:
        """Return the key words of the first text that the second has too, in any form."""
        terms, theirs = self._sides[0], set(self._roots[1])
        shared = (at for at in _key_words(terms) if self._roots[0][at] in theirs)
        return list(dict.fromkeys(map(terms.written, shared)))

    @cached_property
    def details(self) -> list[Reason]:
        """Return the swaps, and the negations, numbers, names and such that differ."""
        reasons = [each for each in self._differences if each.kind not in _NO_DETAILS]
        reasons += [Reason("opposites", [a], [b]) for a, b in opposites(*map(Sentence, self._pair))]
        if not (is_english := self._reads_as_english()):
            reasons = [each for each in reasons if each.kind not in _ENGLISH_KINDS]
        if swap := find_swap(*self._sides):
            kind = "roles" if swap.of_roles and is_english else "places"
            reasons.append(Reason(kind, [swap.one], [swap.other]))
        return sorted(reasons, key=lambda reason: reason.rank)

    @cached_property
    def main_reasons(self) -> list[Reason]:
        """Return the details, and then the other words that differ, each once."""
        spellings = [each for each in self._differences if each.kind == "spellings"]
        told = _keys(*(text for each in [*self.details, *spellings] for text in _quotes(each)))
        return [*self.details, *self._of_wording(told)] or spellings

    def _of_wording(self, told: set[str]) -> list[Reason]:
        """Quote the edits, or if the alignment means little, the words that only one text has."""
        own = [self._own_phrases(side, told) for side in (0, 1)]
        # Beside a detail, one more word that is no conflict is likely to be a synonym.
        has_detail = any(each.kind != "places" for each in self.details)
        is_minor = has_detail and max(map(len, own)) < 2
        conflicts = self._comparison.conflicts() if self._comparison.is_english else ()
        edits = self._in_given_order(list(conflicts)) + ([] if is_minor else self._edits)
        quoted_edits = (Reason("replaced", *map(_quote, self._sides, edit)) for edit in edits)
        untold = [each for each in quoted_edits if not told & _keys(*_quotes(each))]
        moved = self._moved()
        is_scattered = moved or min(self.kept_shares) < _MOSTLY
        if any(own) and is_scattered and (untold or not is_minor):
            return [Reason("unshared", *own)]
        if moved:
            return [] if self.details else [moved]
        return list(dict.fromkeys(untold))

    def _moved(self) -> Reason | None:
        """Return a reason if some key words, or all that differs, stand in another place."""
        edits = list(unaligned(*self._roots))
        mine, theirs = (
            {roots[at] for edit in edits for at in edit[side]} - _ARTICLES
            for side, roots in enumerate(self._roots)
        )
        if mine and mine == theirs:
            phrases = [self._sides[0].quote(edit.first) for edit in edits if edit.first]
            is_one = len(phrases) == 1 and has_phrase(Sentence(self._pair[1]), phrases[0])
            return Reason("moved", phrases if is_one else [], [])
        return Reason("moved", [], []) if (mine & theirs) - _FUNCTION_ROOTS else None

    @cached_property
    def _differences(self) -> list[Reason]:
        found = in_phrases(differences(*map(Sentence, self._pair)), self._pair)
        return [Reason(kind, *sides) for kind, sides in found.items()]

    @cached_property
    def _roots(self) -> list[list[str]]:
        """Return for each text's terms what all forms and spellings of a word share."""
        spellings = (each for each in self._differences if each.kind == "spellings")
        usual = {
            a.casefold(): b.casefold()
            for each in spellings
            for a, b in zip(each.first, each.second, strict=False)
        }
        return [[root(usual.get(key, key)) for key in terms.keys] for terms in self._sides]

    def _own_phrases(self, side: int, told: set[str]) -> list[str]:
        """Return each run of key words that the other text lacks, unless it was told before."""
        terms, theirs = self._sides[side], set(self._roots[1 - side])
        runs: list[range] = []
        for at in _key_words(terms):
            # An amount that differs is a detail, and any other is only written in another way.
            is_told = any(map(str.isdigit, terms.keys[at])) or told & _keys(terms.written(at))
            if self._roots[side][at] not in theirs and not is_told:
                start = runs.pop().start if runs and runs[-1].stop == at else at
                runs.append(range(start, at + 1))
        phrases = dict.fromkeys(terms.quote(run) for run in runs)
        return [each for each in phrases if not has_phrase(Sentence(self._pair[1 - side]), each)]

    def _reads_as_english(self) -> bool:
        """Tell whether the texts are English. An English model has the benefit of the doubt."""
        if any(map(is_other_language, self._pair)):
            return False
        words = [word for text in self._pair for word in text.split() if word.islower()]
        known = [word for word in words if is_ordinary(word.strip(".,")) or word in _FUNCTION_WORDS]
        if self._comparison.is_english:  # One or two rare words prove nothing.
            return 2 * len(known) + 2 >= len(words)
        return len(known) > _MOSTLY * len(words)

    def _in_given_order(self, edits: list[Edit]) -> list[Edit]:
        return [Edit(b, a) for a, b in edits] if self._comparison.is_swapped else edits


def _key_words(terms: Terms) -> list[int]:
    """Return the positions of the terms that are no function words and no symbols."""
    return [
        at
        for at, key in enumerate(terms.keys)
        if (key not in _FUNCTION_WORDS or (key == "a" and terms.is_literal(at)))
        and _is_word(terms, at)
    ]


def _is_word(terms: Terms, position: int) -> bool:
    return any(map(str.isalnum, terms.written(position)))


def _quotes(reason: Reason) -> list[str]:
    return [*reason.first, *reason.second]


def _keys(*phrases: str) -> set[str]:
    """Return the words and symbols of some phrases, without the function words."""
    found = {each.key.casefold() for phrase in phrases for each in tokens(phrase)}
    return (found | {word for each in phrases for word in Sentence(each).words}) - STOP_WORDS


def _quote(terms: Terms, positions: range) -> tuple[str, ...]:
    return (terms.quote(positions),) if positions else ()

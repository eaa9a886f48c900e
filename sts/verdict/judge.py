"""Weighs the evidence on whether two texts, or two records, are the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sts.arrays import Mask
from sts.data.pairs import Pair
from sts.text.frozen.passages import is_longer, split_sentences
from sts.verdict.comparison import TermComparison, unaligned
from sts.verdict.description import describe
from sts.verdict.entailment import LEAST_SUPPORT_FOR_A_SMALL_EDIT, Question, entail_each_other
from sts.verdict.placeholders import is_placeholder

# Two records, as the pair of texts in each of their columns. Two plain texts have one column.
Columns: TypeAlias = Sequence[Pair]

# The network is unreliable on fragments of fewer terms.
_FEWEST_TERMS = 3
_SMALL_EDIT = 3  # In terms, of both texts together.
# These are lengths in tokens. Shared text dilutes a difference, so longer texts are read sentence
# by sentence. The network's window holds two of the longest passage.
_LONGEST_READ_WHOLE, _LONGEST_PASSAGE = 48, 160
_NO_TEXT = "no text to compare"


@dataclass(frozen=True)
class Judge:
    """Decides whether similar texts are the same, with the evidence that a model can use.

    Attributes:
        is_english: Whether the texts are known to be English.
        uses_entailment: Whether a cross-encoder may decide that other ordinary words say the same.
            Without it, every word and its place must agree.
    """

    is_english: bool
    uses_entailment: bool

    def same(self, records: Sequence[Columns]) -> Mask:
        """Tell for each two records whether they agree in every passage of every column."""
        questions = list(map(self.questions, records))
        asked = list(dict.fromkeys(each for own in questions for each in own or ()))
        holds = dict(zip(asked, entail_each_other(asked), strict=True))
        return np.array([own is not None and all(map(holds.get, own)) for own in questions], bool)

    def differs(self, columns: Columns, names: Sequence[str] = ()) -> str:
        """Say in a few words what two records differ in, after the column's name if they have any.

        It prefers a column with a conflict to one that is only reworded.
        """
        if _lacks_text(columns):
            return _NO_TEXT
        at = 0
        if len(columns) > 1:
            rank = [2 if own is None else bool(own) for own in map(self._passages_to_ask, columns)]
            at = rank.index(max(rank))
        words = describe(TermComparison(columns[at], self.is_english))
        return f"{names[at]}: {words}" if words and len(names) > 1 else words

    def questions(self, columns: Columns) -> list[Question] | None:
        """Return the passages on which the network must decide, or None if there is a conflict."""
        if _lacks_text(columns):
            return None
        questions = []
        for pair in columns:
            if (own := self._passages_to_ask(pair)) is None:
                return None
            questions += own
        return questions

    def _passages_to_ask(self, pair: Pair) -> list[Question] | None:
        if pair[0] == pair[1] or not (whole := TermComparison(pair, self.is_english)).edits:
            return []
        if not self.uses_entailment or any(whole.conflicts()):
            return None
        questions = []
        for passages in _changed_passages((min(pair), max(pair))):
            own = whole if {*passages} == {*pair} else TermComparison(passages, self.is_english)
            if not own.edits:
                continue
            is_too_long = any(is_longer(text, _LONGEST_PASSAGE) for text in passages)
            if own.fewest_terms < _FEWEST_TERMS or is_too_long or any(own.conflicts()):
                return None
            is_small = sum(len(terms) for edit in own.edits for terms in edit) <= _SMALL_EDIT
            questions.append(
                Question(passages, LEAST_SUPPORT_FOR_A_SMALL_EDIT)
                if is_small
                else Question(passages)
            )
        return questions


def _lacks_text(columns: Columns) -> bool:
    return any(all(is_placeholder(pair[side]) for pair in columns) for side in (0, 1))


def _changed_passages(pair: Pair) -> Iterator[Pair]:
    """Yield two short texts whole, and of longer ones the sentences that stand in one place."""
    if not any(is_longer(text, _LONGEST_READ_WHOLE) for text in pair):
        yield pair
        return
    first, second = (split_sentences(text, _LONGEST_PASSAGE) for text in pair)
    for edit in unaligned(first, second):
        mine, theirs = [first[at] for at in edit.first], [second[at] for at in edit.second]
        if len(mine) == len(theirs):
            yield from zip(mine, theirs, strict=True)
        else:
            yield " ".join(mine), " ".join(theirs)

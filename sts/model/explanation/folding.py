"""Folds the unchanged sentences of a comparison, for the terminal and for the page."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sts.model.explanation.parts import ComparedSentence
from sts.wording import counted


class Section(NamedTuple):
    """Holds neighbouring rows of the comparison. A `fold` is shown in their place."""

    fold: str
    rows: list[ComparedSentence]


def folded(sentences: Iterable[ComparedSentence]) -> Iterator[Section]:
    """Group the rows, and fold each run of sentences that kept their words and their place."""
    for is_folded, run in groupby(sentences, lambda row: {*row.changes} <= {"renumbered"}):
        rows = list(run)
        fold = f"{counted(len(rows), 'sentence')} unchanged"
        if any(row.changes for row in rows):
            fold += ", apart from numbering"
        yield Section(fold if is_folded else "", rows)

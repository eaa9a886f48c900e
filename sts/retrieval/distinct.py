"""Sets exact repeats aside, so that they cost nothing and crowd nothing out."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.pairs import Pair
from sts.retrieval.conditions import Conditions
from sts.retrieval.links import Links, lower_first, make_links
from sts.text.exact import exact_spelling

EMPTY = -1


@dataclass(frozen=True)
class Distinct:
    """Holds the distinct texts of some rows.

    Attributes:
        texts: Each text once, as it was first spelt.
        numbers: For each row, the position of its text in `texts`, or `EMPTY`.
        fields: If the texts are records of several columns, the text of each column.
        conditions: Each text's values in the fields that must agree, if there are any.
    """

    texts: list[str]
    numbers: Ints
    fields: Sequence[Sequence[str]] = ()
    conditions: Conditions | None = None

    @cached_property
    def counts(self) -> Ints:
        """Return how many rows each text has."""
        return np.bincount(self.numbers + 1, minlength=len(self.texts) + 1)[1:]

    def row(self, texts: Ints, repeats: Ints | int = 0) -> Ints:
        """Return the row in which each of these texts occurs after so many `repeats`."""
        return self._by_text[self._starts[texts] + repeats]

    def rows(self, texts: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """Return the rows of these texts, up to `most` each, and their texts' places in `texts`."""
        owners, repeats = spread(self.counts[texts].clip(max=most or len(self.numbers)))
        return self.row(texts[owners], repeats), owners

    def first_of(self, rows: Ints) -> Ints:
        """Return for each text the first of these `rows` that has it, or else -1."""
        rows, found = rows[self.numbers[rows] != EMPTY], np.full(len(self.texts), -1)
        texts, places = np.unique(self.numbers[rows], return_index=True)
        found[texts] = rows[places]
        return found

    def between_texts(self, links: Links) -> Links:
        """Return links between rows as links between their texts, the lower number first."""
        return lower_first(make_links(self.numbers[links["first"]], self.numbers[links["second"]]))

    def has_columns_of(self, others: "Distinct") -> bool:
        """Tell whether these texts and `others` are records of the same number of columns."""
        return bool(self.fields and others.fields) and len(self.fields[0]) == len(others.fields[0])

    def beside(self, text: int, others: "Distinct", other: int) -> list[Pair]:
        """Return one of these texts beside one of `others`, by column if both have as many."""
        if self.has_columns_of(others):
            return list(zip(self.fields[text], others.fields[other], strict=True))
        return [(self.texts[text], others.texts[other])]

    def split(self, values: Floats, conditions: Conditions | None) -> "Distinct":
        """Return the texts with a repeat set apart wherever its row has other `values`.

        Args:
            values: Some numbers for each row. NaN is a value like any other.
            conditions: Each row's conditions, which must not differ where its `values` do not.
        """
        filled = np.flatnonzero(self.numbers != EMPTY)
        keys = np.column_stack([self.numbers, np.nan_to_num(values, nan=np.inf)])[filled]
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True, axis=0)
        numbers, rows = self.numbers.copy(), filled[np.sort(firsts)]
        numbers[filled] = np.argsort(np.argsort(firsts))[kinds.ravel()]
        old = self.numbers[rows].tolist()
        fields = [self.fields[text] for text in old] if self.fields else ()
        return Distinct(
            [self.texts[at] for at in old], numbers, fields, conditions and conditions[rows]
        )

    def conditions_with(self, others: "Distinct") -> tuple[Conditions, Conditions] | None:
        """Return the conditions of these texts and of `others`, if there are any."""
        mine, theirs = self.conditions, others.conditions
        return (mine, theirs) if mine and theirs else None

    def allowed(self, links: Links, others: "Distinct") -> Links:
        """Return those of the links from these texts to `others` that meet the conditions."""
        if not (both := self.conditions_with(others)):
            return links
        return links[both[0][links["first"]].allow(both[1][links["second"]])]

    @cached_property
    def _by_text(self) -> Ints:
        return np.argsort(self.numbers, kind="stable")

    @cached_property
    def _starts(self) -> Ints:
        return np.searchsorted(self.numbers[self._by_text], np.arange(len(self.texts)))


def collapse_repeats(texts: Iterable[str], fields: Sequence[Sequence[str]] = ()) -> Distinct:
    """Group the texts that differ only in white space, typography or Unicode form.

    Args:
        texts: The text of each row.
        fields: If the rows are records, the text of each of their columns, which must all agree.
    """
    spellings, records, numbers = list[str](), list[Sequence[str]](), list[int]()
    known: dict[Hashable, int] = {"": EMPTY}
    for row, text in enumerate(texts):
        key = exact_spelling(text)
        record = tuple(map(exact_spelling, fields[row])) if fields and key else None
        numbers.append(known.setdefault(record or key, len(spellings)))
        if numbers[-1] == len(spellings):
            spellings.append(text)
            records += fields[row : row + 1]
    return Distinct(spellings, np.array(numbers, dtype=np.int32), records)


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Return each position as often as its count, and beside it the numbers up to that count."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]

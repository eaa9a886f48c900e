"""Compares pairs of records field by field."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.progress import track
from sts.records.fields import Words, read_field
from sts.records.people import are_two_people, personal_fields
from sts.retrieval.links import Links
from sts.retrieval.neighbours import row_products

_PAIRS_AT_ONCE = 20_000
# Values that have changed places count for less. One must be close, and the other leave a trace.
_MISPLACED, _CLOSE, _TRACE = 0.85, 0.5, 0.15


class Evidence(NamedTuple):
    """Holds the comparison of some pairs, with a row for each pair and a column for each field.

    Attributes:
        similarity: How alike the two values are, from 0 to 1, or NaN if one is blank.
        rarity: That of the commoner value, or of the only one, in nats.
        are_two_people: For each pair, whether it seems to be of two members of one household.
    """

    similarity: Floats
    rarity: Floats
    are_two_people: Mask


class Records:
    """Holds records in the form in which they are compared.

    Args:
        names: The names of the fields.
        rows: Each record's text in each field.

    Attributes:
        fields: The fields.
        personal: Those of them that tell one person from another.
        vectors: A sparse vector of length 1 for each record, by which candidates are found.
    """

    def __init__(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        from scipy.sparse import hstack
        from sklearn.preprocessing import normalize

        columns = track(list(zip(names, zip(*rows, strict=True), strict=True)), "Reading fields")
        self.fields = [read_field(name, cells) for name, cells in columns]
        self.personal = personal_fields(names)
        trigrams = self._weighted_terms(analyzer="char_wb", ngram_range=(3, 3))
        self._words: list[Words] = []
        for field, own in zip(self.fields, trigrams, strict=True):
            if isinstance(field, Words):
                field.vectors = normalize(own)
                self._words.append(field)
        # Whole words stay rare in a list so long that every trigram is common.
        parts = map(self._of_records, (trigrams, self._weighted_terms(analyzer=str.split)))
        self.vectors = normalize(hstack(list(map(normalize, parts)), format="csr"))
        self._all_words: Any = sum(field.vectors[field.numbers] for field in self._words)

    def __len__(self) -> int:
        return len(self.fields[0].numbers)

    def compare(self, links: Links) -> Evidence:
        """Return the evidence on each of these pairs of records."""
        parts = np.array_split(links, 1 + len(links) // _PAIRS_AT_ONCE)
        found = [self._compare(own["first"], own["second"]) for own in track(parts, "Comparing")]
        similarity, rarity = map(np.concatenate, zip(*found, strict=True))
        return Evidence(similarity, rarity, are_two_people(similarity, self.personal))

    def are_equal(self, links: Links) -> Mask:
        """Tell for each pair whether its records have the same value, or none, in every field."""
        ends = ((own.numbers[links["first"]], own.numbers[links["second"]]) for own in self.fields)
        return np.logical_and.reduce([mine == theirs for mine, theirs in ends])

    def _compare(self, firsts: Ints, seconds: Ints) -> tuple[Floats, Floats]:
        similarity = np.full((len(firsts), len(self.fields)), np.nan, np.float32)
        rarity = np.zeros_like(similarity)
        for at, field in enumerate(self.fields):
            mine, theirs = field.numbers[firsts], field.numbers[seconds]
            both = (mine > 0) & (theirs > 0)
            rarities = field.rarity[mine], field.rarity[theirs]
            rarity[:, at] = np.where(both, np.minimum(*rarities), np.maximum(*rarities))
            similarity[both, at] = 1
            differ = both & (mine != theirs)
            own = field.similarity(mine[differ], theirs[differ])
            if isinstance(field, Words) and len(self._words) > 1:
                own = np.maximum(own, self._elsewhere(field, firsts[differ], seconds[differ]))
            similarity[differ, at] = own
        return similarity, rarity

    def _elsewhere(self, field: Words, firsts: Ints, seconds: Ints) -> Floats:
        """Return how well each record's value is found in other fields of the other record."""
        mine, theirs = (field.vectors[field.numbers[rows]] for rows in (firsts, seconds))
        found = row_products(mine, self._all_words[seconds]) - (own := row_products(mine, theirs))
        back = row_products(theirs, self._all_words[firsts]) - own
        worse, better = np.sort([found, back], axis=0).clip(max=1)
        return _MISPLACED * better * (better > _CLOSE) * (worse > _TRACE)

    def _weighted_terms(self, **settings: Any) -> list[Any]:
        """Return for each field the tf-idf vector of each value, with weights from all records."""
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        # The last text gives a vocabulary even to records without any word.
        values = [*(value for field in self.fields for value in field.values), "_"]
        counts = CountVectorizer(dtype=np.float32, lowercase=False, **settings).fit_transform(
            values
        )
        ends = np.cumsum([0, *(len(field.values) for field in self.fields)])
        by_field = [counts[start:end] for start, end in pairwise(ends)]
        weights = TfidfTransformer(norm=None, sublinear_tf=True).fit(self._of_records(by_field))
        return list(map(weights.transform, by_field))

    def _of_records(self, by_field: Sequence[Any]) -> Any:
        return sum(own[field.numbers] for field, own in zip(self.fields, by_field, strict=True))

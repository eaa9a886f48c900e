"""Finds the records of one list, or of two, that describe the same thing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from sts.arrays import Floats, Ints
from sts.data.pairs import SEMEVAL_SCALE
from sts.records.comparison import Evidence, Records
from sts.records.weights import NEUTRAL, STEEPNESS, Weights
from sts.retrieval.distinct import Distinct
from sts.retrieval.links import (
    Links,
    components,
    every_link,
    joined,
    make_links,
    undirected,
    values_of,
    without,
    without_loops,
)
from sts.retrieval.neighbours import NeighbourSearch

_MOST_PAIRS_IN_FULL = 5_000
# Sparse vectors of records share many common trigrams, so an exact search pays only in short lists.
_COSINES_A_VECTOR = 1_500
_LEAST_COSINE = 0.05
_QUESTIONS, _POOL_OF_QUESTIONS = 100, 50_000


class Linkage:
    """Scores the likely pairs of some records, with the weights that the lists and decisions give.

    Args:
        names: The names of the fields.
        left: The distinct records of one list.
        right: Those of the other list, or else the same.
        decided: The user's decisions, as links with 1 for the same thing and else 0.
        method: `all` scores every pair, and any other way finds candidates in a long list.
        neighbours: How many candidates each record proposes.

    Attributes:
        method: The way in which candidates were found.
        links: The pairs scored so far. Within one list, each has the lower number first.
    """

    def __init__(
        self,
        names: Sequence[str],
        left: Distinct,
        right: Distinct,
        decided: Links,
        method: str,
        neighbours: int,
    ) -> None:
        self._left, self._right, self._most = left, right, neighbours
        self._offset = 0 if left is right else len(left.texts)
        self._records = _records(names, [left] if left is right else [left, right])
        is_short = len(left.texts) * len(right.texts) <= _MOST_PAIRS_IN_FULL
        self.method = "all" if method == "all" or (method == "auto" and is_short) else "tfidf"
        self.decided, self.links = self._as_pairs(decided), self._candidates()
        evidence = self._evidence(self.links)
        self._weights = Weights.estimated(evidence, len(self._records), self._records.personal.all)
        if len(self.decided):
            taught = self._evidence(self.decided)
            self._weights = self._weights.taught(taught, self.decided["value"])
        self.links["value"] = SEMEVAL_SCALE.high * expit(self._weights.log_odds(evidence))

    def scores(self, links: Links) -> Links:
        """Return any links with their scores: five times the probability of the same thing."""
        evidence = self._evidence(links)
        scores = SEMEVAL_SCALE.high * expit(self._weights.log_odds(evidence))
        return make_links(links["first"], links["second"], scores)

    def agreement(self, links: Links) -> Floats:
        """Return how far the fields of each pair agree, from 0 to 1, as a cosine would say it."""
        evidence = self._evidence(links)
        shares = (NEUTRAL + self._weights.log_odds(evidence) / STEEPNESS).clip(0, 1)
        # Equal records agree in full, however common their values are.
        return np.where(self._records.are_equal(self._in_records(links)), 1, shares)

    def votes(self, links: Links) -> Floats:
        """Return the pairs' log odds, apart from chance. With no field to compare, they are 0."""
        evidence = self._evidence(links)
        return self._weights.without_chance().log_odds(evidence)

    def add(self, links: Links) -> Links:
        """Score those of the links that are new and meet the conditions, and return them."""
        new = without(self._left.allowed(self._as_pairs(links), self._right), self.links)
        self.links = joined([self.links, scored := self.scores(new)])
        return scored

    def links_with(self, others: Links) -> Links:
        """Return the links, and these others with their scores, whatever the conditions say."""
        return joined([self.links, self.scores(without(others, self.links))])

    def chains(self, threshold: float) -> Ints:
        """Label each record of one list as all are that links from `threshold` chain it to.

        Many spellings of one thing fill each other's lists of candidates. So one record of each
        large chain looks for candidates among the other chains, for as long as chains grow.
        """
        while True:
            chains = components(self.links[self.links["value"] >= threshold], len(self._left.texts))
            _, heads, sizes = np.unique(chains, return_index=True, return_counts=True)
            large = heads[sizes > self._most]
            if self.method == "all" or not len(large):
                return chains
            if not (self.add(self._neighbours(large, heads))["value"] >= threshold).any():
                return chains

    @property
    def about(self) -> dict[str, Any]:
        """Return how candidates were found, their number, and each field's kind and weight."""
        fields = self._records.fields
        shares = self._weights.shares(np.array([field.typical_rarity for field in fields]))
        weights = {
            field.name: {"kind": type(field).__name__.lower(), "weight": round(share, 4)}
            for field, share in zip(fields, shares.tolist(), strict=True)
        }
        return {"candidates": self.method, "scored": len(self.links), "fields": weights}

    def questions(self, among: Links) -> Links:
        """Return those of some links whose decisions would teach most, the first most of all."""
        pool = without(among, self.decided)
        doubt = abs(values_of(pool, self.links, 0) - SEMEVAL_SCALE.high / 2)
        pool = pool[np.argsort(doubt, kind="stable")[:_POOL_OF_QUESTIONS]]
        pairs = self._in_records(pool)
        ends = np.column_stack([pairs["first"], pairs["second"]])
        return pool[self._weights.questions(self._records.compare(pairs), ends, _QUESTIONS)]

    def _evidence(self, links: Links) -> Evidence:
        return self._records.compare(self._in_records(links))

    def _candidates(self) -> Links:
        counts = len(self._left.texts), len(self._right.texts)
        if self.method == "all" or not all(counts):
            return self._left.allowed(self._as_pairs(every_link(*counts)), self._right)
        return self._as_pairs(self._neighbours(*map(np.arange, counts)))

    def _neighbours(self, rows: Ints, others: Ints) -> Links:
        vectors, both = self._records.vectors, self._left.conditions_with(self._right)
        search = NeighbourSearch(
            vectors[rows],
            vectors[others + self._offset],
            self._most,
            _LEAST_COSINE,
            groups=(rows, others + self._offset),
            conditions=both and (both[0][rows], both[1][others]),
            cosines_a_vector=_COSINES_A_VECTOR,
        )
        near = search.within_conditions() if both else joined(search.blocks())
        return make_links(rows[near["first"]], others[near["second"]])

    def _as_pairs(self, links: Links) -> Links:
        return undirected(without_loops(links)) if self._left is self._right else links

    def _in_records(self, links: Links) -> Links:
        return make_links(links["first"], links["second"] + self._offset)


def _records(names: Sequence[str], lists: Sequence[Distinct]) -> Records:
    """Return the records of the lists end to end, as one field each unless their columns match."""
    if lists[0].has_columns_of(lists[-1]):
        return Records(names, [record for own in lists for record in own.fields])
    return Records([" + ".join(names)], [(text,) for own in lists for text in own.texts] or [("",)])

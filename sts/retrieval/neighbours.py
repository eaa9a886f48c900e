"""Finds each vector's nearest neighbours: exactly while that is quickest, and else nearly so."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.parallel.executor import threads
from sts.progress import progress
from sts.retrieval.conditions import Conditions
from sts.retrieval.links import Links, best, joined, make_links

BLOCK = 2_000

_COSINES_AT_ONCE = 16_000_000
_NUMBERS_AT_ONCE = 2_000_000
# Indexing a vector, or looking one up, takes about as long as so many exact cosines.
_COSINES_A_VECTOR = 15_000
# A dense query reads so many cells, or half as many if only close neighbours are wanted.
_CELLS_READ, _CLOSE = 256, 0.45
_SAMPLES_A_CELL = 40
_LARGEST_CELL = 30  # As a multiple of the mean.
# The index's cosines are off by less than this.
_ROUNDING = 0.08
# A sparse query follows its rarest columns for as long as they lead to no more rows than this.
_ROWS_FOLLOWED = 3_000
# Rough cosines choose so many times the wanted number, and exact ones decide.
_DENSE_SHORTLIST, _SPARSE_SHORTLIST = 3, 5


@dataclass(frozen=True)
class NeighbourSearch:
    """Searches dense or sparse vectors of length 1 for the `most` closest to each query.

    Attributes:
        queries: A row for each query.
        vectors: A row for each text that may be found.
        most: The most neighbours of a query.
        floor: The least cosine of a neighbour.
        groups: A label for each query, and one for each vector. A query finds none of its own
            group. Unless the search is exact, a group must have one vector at most.
        conditions: Those of the queries and those of the vectors, which a neighbour must meet.
        cosines_a_vector: How many exact cosines take as long as looking up one vector roughly, if
            that is not the usual number.
    """

    queries: Any
    vectors: Any
    most: int
    floor: float = -1.0
    groups: tuple[Ints, Ints] | None = None
    conditions: tuple[Conditions, Conditions] | None = None
    cosines_a_vector: int | None = None

    def within_conditions(self) -> Links:
        """Return the links of all queries, which each search only the vectors that may fit them."""
        assert self.conditions
        (mine, theirs), parts = self.conditions, []
        for rows, others in mine.blocks(theirs, BLOCK):
            part = replace(
                self,
                queries=self.queries[rows],
                vectors=self.vectors[others],
                groups=self.groups and (self.groups[0][rows], self.groups[1][others]),
                conditions=(mine[rows], theirs[others]),
            )
            for links in part.blocks() if len(others) else ():
                parts.append(
                    make_links(rows[links["first"]], others[links["second"]], links["value"])
                )
        return best(joined(parts))

    def blocks(self, start: int = 0) -> Iterator[Links]:
        """Yield the links of each `BLOCK` of queries from `start` on, with their exact cosines."""
        count = self.queries.shape[0]
        if is_exact(count, self.vectors.shape[0], self.cosines_a_vector):
            find = self._exact
        elif isinstance(self.vectors, np.ndarray):
            find, _ = self._by_cells, self._cells  # Built first, with a progress bar of its own.
        else:
            find = self._by_rare_columns
        with progress("Finding candidates", count - start) as advance:
            for first in range(start, count, BLOCK):
                rows = np.arange(first, min(first + BLOCK, count))
                links = find(rows)
                if self.groups:
                    links = links[self.groups[0][links["first"]] != self.groups[1][links["second"]]]
                if self.conditions:
                    mine, theirs = self.conditions
                    links = links[mine[links["first"]].allow(theirs[links["second"]])]
                yield best(links[links["value"] >= self.floor], self.most)
                advance(len(rows))

    def _exact(self, rows: Ints) -> Links:
        count = self.vectors.shape[0]
        most, parts = min(self.most, count), []
        for part in np.array_split(rows, min(len(rows), 1 + len(rows) * count // _COSINES_AT_ONCE)):
            block = self.queries[part] @ self._transposed
            block = block if isinstance(block, np.ndarray) else block.toarray()
            if self.groups:
                block[self.groups[0][part, None] == self.groups[1]] = -np.inf
            if self.conditions:
                block[~self.conditions[0][part[:, None]].allow(self.conditions[1])] = -np.inf
            for row, own in zip(part, block, strict=True):
                close = np.flatnonzero(own >= self.floor)
                if len(close) > most:
                    close = close[np.argpartition(own[close], -most)[-most:]]
                parts.append(make_links(row, close, own[close]))
        return np.concatenate(parts)

    def _by_cells(self, rows: Ints) -> Links:
        rough, found = self._cells.search(self.queries[rows], _DENSE_SHORTLIST * (self.most + 1))
        at, rank = np.nonzero((found >= 0) & (rough > self.floor - _ROUNDING))
        return self._with_cosines(make_links(rows[at], found[at, rank]))

    def _by_rare_columns(self, rows: Ints) -> Links:
        rare = self.queries[rows]
        costs = np.diff(self._transposed.indptr)[rare.indices]
        owners = np.repeat(np.arange(len(rows)), np.diff(rare.indptr))
        order = np.lexsort((costs, owners))
        before = np.concatenate([[0], np.cumsum(costs[order].clip(max=_ROWS_FOLLOWED))])
        rare.data[order[before[:-1] - before[rare.indptr[owners]] >= _ROWS_FOLLOWED]] = 0
        rare.eliminate_zeros()
        shared, most, parts = rare @ self._short_columns, _SPARSE_SHORTLIST * (self.most + 1), []
        for row, start, end in zip(rows, shared.indptr, shared.indptr[1:], strict=False):
            close = np.arange(start, end)
            if len(close) > most:
                close = close[np.argpartition(shared.data[start:end], -most)[-most:]]
            parts.append(make_links(row, shared.indices[close]))
        return self._with_cosines(np.concatenate(parts))

    def _with_cosines(self, links: Links) -> Links:
        links["value"] = cosines(self.queries, self.vectors, links)
        return links

    @cached_property
    def _transposed(self) -> Any:
        return self.vectors.T if isinstance(self.vectors, np.ndarray) else self.vectors.T.tocsr()

    @cached_property
    def _short_columns(self) -> Any:
        """Return each column's first rows alone, so that near-copies cost no more than others."""
        columns = self._transposed
        for start, end in zip(columns.indptr, columns.indptr[1:], strict=False):
            columns.data[start + _ROWS_FOLLOWED : end] = 0
        columns.eliminate_zeros()
        return columns

    @cached_property
    def _cells(self) -> Any:
        """Return an inverted file (Jégou et al. 2011): the vectors by k-means cell, in 4 bits."""
        import faiss

        count, width = self.vectors.shape
        cells = min(2 * isqrt(count), count // _SAMPLES_A_CELL)
        # On macOS, Faiss and torch each bundle OpenMP, and two that start threads crash.
        faiss.omp_set_num_threads(1 if sys.platform == "darwin" else threads())
        layout = f"IVF{cells},PQ{width}x4fs"
        index: Any = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
        index.nprobe = _CELLS_READ // 2 if self.floor >= _CLOSE else _CELLS_READ
        with progress("Sorting vectors into cells", count) as advance:
            index.train(self.vectors[:: count // (cells * _SAMPLES_A_CELL)])
            for part in np.array_split(self.vectors, 1 + count // (10 * BLOCK)):
                index.add(part)
                advance(len(part))
        # k-means cannot split equal vectors, of which each would be compared with all the others.
        lists, most = index.invlists, _LARGEST_CELL * count // cells
        for cell in range(cells):
            lists.resize(cell, min(lists.list_size(cell), most))
        return index


def is_exact(queries: int, vectors: int, cosines_a_vector: int | None = None) -> bool:
    """Tell whether so many queries are compared with every one of so many vectors."""
    return queries * vectors <= (cosines_a_vector or _COSINES_A_VECTOR) * (queries + vectors)


def cosines(firsts: Any, seconds: Any, links: Links) -> Floats:
    """Return the cosine of each link, from the dense or sparse vectors of its two ends."""
    width = 1 + firsts.size // max(firsts.shape[0], 1)
    values = []
    for part in np.array_split(links, 1 + len(links) * width // _NUMBERS_AT_ONCE):
        values.append(row_products(firsts[part["first"]], seconds[part["second"]]))
    return np.concatenate(values)


def row_products(firsts: Any, seconds: Any) -> Floats:
    """Return the product of each row of a dense or sparse matrix with that of another."""
    if isinstance(firsts, np.ndarray):
        return np.vecdot(firsts, seconds)
    return np.asarray(firsts.multiply(seconds).sum(axis=1)).ravel()

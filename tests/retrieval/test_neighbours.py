import tracemalloc
from types import SimpleNamespace

import faiss
import numpy as np
import pytest

from sts.retrieval import neighbours
from sts.retrieval.links import joined, keys
from sts.retrieval.neighbours import NeighbourSearch
from sts.retrieval.trigrams import Trigrams
from tests.retrieval.texts import unrelated


def dense(count=3_000):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(count // 6, 1, 64)) + 0.5 * random.normal(
        size=(count // 6, 6, 64)
    )
    vectors = vectors.reshape(count, 64).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sparse():
    return Trigrams(
        [f"{stem} {end}" for stem in unrelated(500, 4) for end in unrelated(6, 1, stem)]
    ).vectors


@pytest.mark.parametrize("make", [dense, sparse])
@pytest.mark.parametrize("queries", [2_001, 3_000])
def test_approximate_search_finds_what_exact_search_does(monkeypatch, make, queries):
    vectors, everyone = make(), np.arange(3_000)
    search = NeighbourSearch(vectors[:queries], vectors, 5, 0.3, (everyone[:queries], everyone))
    exact = joined(search.blocks())
    monkeypatch.setattr(neighbours, "_COSINES_A_VECTOR", 1)
    monkeypatch.setattr(neighbours, "_ROWS_FOLLOWED", 100)
    near = joined(search.blocks())
    _, own, theirs = np.intersect1d(keys(near), keys(exact), return_indices=True)
    assert len(exact) == 5 * queries
    assert len(own) >= 0.98 * len(exact)
    assert near["value"][own] == pytest.approx(exact["value"][theirs], abs=1e-5)


def test_equal_vectors_are_not_all_compared(monkeypatch):
    monkeypatch.setattr(neighbours, "_COSINES_A_VECTOR", 1)
    vectors = np.vstack([np.tile(dense()[:1], (9_000, 1)), dense()])
    found = joined(NeighbourSearch(vectors[8_998:9_003], vectors, 9_000, 0.999).blocks())
    counts = np.bincount(found["first"])
    assert 100 < counts[0] < 2_000
    assert counts[3:].tolist() == [1, 1]


@pytest.mark.parametrize(("platform", "expected"), [("linux", 2), ("darwin", 1)])
def test_faiss_has_one_thread_on_macos(platform, expected, monkeypatch):
    monkeypatch.setattr(neighbours, "_COSINES_A_VECTOR", 1)
    monkeypatch.setattr(neighbours, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(neighbours, "threads", lambda: 2)
    monkeypatch.setattr(faiss, "omp_set_num_threads", (asked := []).append)
    vectors = dense(600)
    assert len(joined(NeighbourSearch(vectors, vectors, 1).blocks())) == len(vectors)
    assert asked == [expected]


def test_no_square_matrix_is_held(monkeypatch):
    monkeypatch.setattr(neighbours, "_COSINES_AT_ONCE", 100_000)
    vectors = dense()
    tracemalloc.start()
    try:
        assert len(joined(NeighbourSearch(vectors, vectors, 3).blocks())) == 3 * len(vectors)
        assert tracemalloc.get_traced_memory()[1] < len(vectors) ** 2
    finally:
        tracemalloc.stop()

import random
import string
import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from sts.data.pairs import UNIT_SCALE, Scale
from sts.errors import ConfigError, DataError
from sts.features.neural.embedding import Embedding
from sts.retrieval import candidates, space
from sts.retrieval.duplicates import default_threshold, find_duplicates
from sts.retrieval.search import search
from tests.retrieval.models import measure_model

MODEL = measure_model()


def unrelated(count, words=8, seed=0):
    letters = random.Random(seed).choices
    return [
        " ".join("".join(letters(string.ascii_lowercase, k=6)) for _ in range(words))
        for _ in range(count)
    ]


def links(found):
    return {(first, second) for first, second, _ in found.pairs}


def test_few_texts_are_scored_in_full():
    texts = ["a b c d e", "p q", "a b c d e f", "p q r", "a b c d e f g", "z"]
    found = find_duplicates(MODEL, texts, threshold=4.5)
    assert (found.method, found.scored) == ("all", 15)
    assert [pair[:2] for pair in found.pairs] == [(2, 4), (0, 2)]
    assert found.pairs[1].score == pytest.approx(5 * (5 / 6) ** 0.5)
    assert found.clusters == [[0, 2, 4]]


def test_candidates_give_the_pairs_of_scoring_all_for_far_less(monkeypatch):
    monkeypatch.setattr(space, "_COSINES_AT_ONCE", 1_000)
    originals = unrelated(80)
    texts = [*originals, *(f"{text} too" for text in originals[::2])]
    found, full = (find_duplicates(MODEL, texts, method=m, workers=1) for m in ("auto", "all"))
    assert (found.method, len(found.pairs)) == ("tfidf", 40)
    assert (found.pairs, found.clusters) == (full.pairs, full.clusters)
    assert found.scored < full.scored / 50


def test_exact_repeats_cost_nothing_and_crowd_nothing_out():
    text = "the café's printer is out of paper"
    texts = [text] * 5_000 + ["  the cafe\u0301’s printer is  out of paper", f"{text} again"]
    found = find_duplicates(MODEL, texts, method="tfidf")
    assert found.scored == 1
    assert links(found) == {(0, other) for other in range(1, 5_002)}
    assert found.clusters == [list(range(5_002))]


@pytest.mark.parametrize("method", ["auto", "tfidf"])
@pytest.mark.parametrize("others", [[], ["rain"], ["?!", "雨"]])
def test_empty_texts_are_nobodys_duplicates(method, others):
    found = find_duplicates(MODEL, ["", " ", "\u200b", *others], method=method)
    assert (found.clusters, found.empty) == ([], [0, 1, 2])


def test_a_big_cluster_of_tight_knots_stays_in_one_piece():
    (stem,) = unrelated(1, words=30)
    knots = unrelated(8, words=3, seed=1)
    texts = [f"{stem} {knot} {number}" for knot in knots for number in range(15)]
    found = find_duplicates(MODEL, texts, neighbours=4)
    assert found.clusters == [list(range(120))]
    assert found.crowded == 120
    assert found.scored < 120 * 5


def test_knots_that_the_model_tells_apart_stay_apart():
    (stem,) = unrelated(1)
    knots = unrelated(2, words=4, seed=1)
    texts = [f"{stem} {knot} {number}" for knot in knots for number in range(60)]
    assert find_duplicates(MODEL, texts).clusters == [list(range(60)), list(range(60, 120))]


def test_near_copies_that_differ_only_in_a_rare_word_are_found():
    texts = [f"my order {code} has not arrived yet" for code in unrelated(300, words=1)]
    assert find_duplicates(MODEL, texts, workers=1).clusters == [list(range(300))]


def test_no_square_matrix_is_held(monkeypatch):
    monkeypatch.setattr(space, "_COSINES_AT_ONCE", 100_000)
    count = 3_000
    vectors = np.random.default_rng(0).random((count, 4), dtype=np.float32)
    everyone = np.arange(count)
    tracemalloc.start()
    try:
        lists = space.Space("embedding", vectors).nearest(everyone, 3, 0.0, everyone)
        assert sum(len(close) for _, close, _ in lists) == 3 * count
        assert tracemalloc.get_traced_memory()[1] < count * count
    finally:
        tracemalloc.stop()


def test_every_link_comes_once():
    assert sorted(candidates.every_link(300)) == list(combinations(range(300), 2))


def test_the_links_of_one_neighbourhood_are_scored_together():
    interleaved = {link for start in range(5) for link in combinations(range(start, 20, 5), 2)}
    ordered = list(candidates.neighbours_together(interleaved))
    assert sorted(ordered) == sorted(interleaved)
    assert np.count_nonzero(np.diff([first % 5 for first, _ in ordered])) == 4


def test_the_default_threshold_suits_the_model():
    assert default_threshold(MODEL) == 4
    assert default_threshold(measure_model(scale=Scale(1, 11))) == 9
    assert default_threshold(measure_model(scale=UNIT_SCALE, threshold=0.45)) == 0.45


@pytest.mark.parametrize("threshold", [-1, 80, float("nan")])
def test_a_threshold_off_the_scale_is_refused(threshold):
    with pytest.raises(ConfigError, match="from 0 to 5"):
        find_duplicates(MODEL, ["a", "b"], threshold=threshold)


def test_search_stops_early_with_the_matches_of_scoring_all(monkeypatch):
    monkeypatch.setattr("sts.retrieval.search._TEXTS_AT_ONCE", 10)
    query = "the printer is out of paper"
    texts = [*unrelated(100), *(f"{query} {' '.join(unrelated(1, n))}" for n in range(1, 26))]
    for limits, count in [({"top": 3}, 3), ({"threshold": 1.0}, 25)]:
        found, full = (search(MODEL, texts, query, method=m, **limits) for m in ("auto", "all"))
        assert found.best == full.best
        assert [match.positions for match in found.best] == [[100 + n] for n in range(count)]
        assert found.scored <= 40 < full.scored


def test_search_counts_repeats_once_and_skips_empty_texts():
    found = search(MODEL, ["a b"] * 50 + ["", "a c", "z"], "a b", top=2)
    assert [match.positions for match in found.best] == [list(range(50)), [51]]
    assert (found.scored, found.empty) == (3, [50])
    assert search(MODEL, [""], "a", method="tfidf").best == []
    with pytest.raises(DataError, match="query is empty"):
        search(MODEL, ["a"], " ")


@pytest.mark.real
def test_an_encoder_proposes_paraphrases_that_share_no_word():
    model = measure_model(Embedding())
    texts = ["The physician purchased an automobile.", "A doctor bought a car.", *unrelated(100, 1)]
    found = find_duplicates(model, texts, threshold=3.5)
    assert found.method == "embedding"
    assert (0, 1) in links(found)
    assert (0, 1) not in links(find_duplicates(model, texts[:2], threshold=3.5, method="tfidf"))
    (match,) = search(model, texts[1:], texts[0], top=1, method="embedding").best
    assert match.positions == [0]

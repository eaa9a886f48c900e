"""Covers the search for similar rows and the choice of rows to keep, without verdicts."""

import datetime
import random

import numpy as np
import pandas as pd
import pytest

import sts
from sts.data.pairs import UNIT_SCALE, Scale
from sts.errors import ConfigError, DataError
from sts.features.neural.embedding import Embedding
from sts.retrieval import job, neighbours
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

MODEL = measure_model()
CHAIN = ["a b c d e", "a b c d e f", "a b c d e f g", "p q"]


def dedupe(rows, **settings):
    return sts.dedupe(rows, **{"model": MODEL, "workers": 1, "remove": "similar"} | settings)


def originals(found):
    return [None if pd.isna(label) else label for label in found["duplicate_of"]]


def clusters(found):
    return [list(rows) for rows in found.groupby("cluster").groups.values()]


def links(pairs):
    return list(zip(pairs["first"], pairs["second"], strict=True))


def test_a_row_repeats_only_a_kept_row_that_it_reaches():
    found, pairs = dedupe(CHAIN, threshold=4.5, pairs_from=4.5)
    assert originals(found) == [None, 0, None, None]
    assert found["similarity"][1] == pytest.approx(5 * (5 / 6) ** 0.5)
    assert links(pairs) == [(1, 2), (0, 1)]
    assert found.attrs == {"threshold": 4.5, "candidates": "all", "scored": 6, "crowded": 0}


def test_chains_join_what_does_not_reach_the_threshold():
    found = dedupe(CHAIN, threshold=4.5, chains=True)
    assert originals(found) == [None, 0, 0, None]
    assert "similarity" not in found


@pytest.mark.parametrize("candidates", ["all", "tfidf"])
def test_no_two_kept_rows_are_duplicates_and_every_other_has_its_score(candidates):
    words = unrelated(14, words=1)
    sample = random.Random(0).sample
    texts = list(dict.fromkeys(" ".join(sorted(sample(words, 9))) for _ in range(250)))
    found, scores = dedupe(texts, candidates=candidates), MODEL.matrix(texts, workers=1)
    kept, marked = found.index[found["duplicate_of"].isna()], found.dropna(subset="duplicate_of")
    assert set(marked["duplicate_of"]) <= set(kept)
    own = scores[marked.index, marked["duplicate_of"].to_numpy(int)]
    assert marked["similarity"].tolist() == pytest.approx(own)
    assert own.min() >= 4
    assert np.triu(scores[np.ix_(kept, kept)], 1).max() < 4


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ("first", "w"),
        ("last", "z"),
        ("longest", "x"),
        ("max:votes", "y"),
        ("min:votes", "z"),
        ("max:day", "x"),
    ],
)
def test_the_kept_row_can_be_chosen(keep, kept):
    texts = ["a b c d e f g", "a b c d e f g h", "a b c d e f g", "a b c d e f"]
    days = ["2024-01-05", datetime.date(2024, 11, 1), None, "2024-02-01T10:00"]
    rows = pd.DataFrame({"text": texts, "votes": [None, "9", "10", "2"], "day": days}, list("wxyz"))
    assert originals(dedupe(rows, keep=keep)) == [None if own == kept else kept for own in "wxyz"]


def test_a_column_that_cannot_be_ranked_is_refused():
    rows = pd.DataFrame({"text": CHAIN[:2], "day": ["2024-01-05", "03/04/2024"]})
    with pytest.raises(DataError, match="Row 2 of the column day: '03/04/2024'"):
        dedupe(rows, keep="max:day")


def test_rows_that_are_in_another_list_are_marked():
    test = pd.Series(["x y z", "a b c d e"], index=["t1", "t2"])
    found = dedupe(["p q", "a b c d e f", "p q", None], against=test)
    assert originals(found) == [None, "t2", None, None]
    with pytest.raises(ConfigError, match="no chains"):
        dedupe(CHAIN, against=test, chains=True)


def test_a_frame_keeps_its_index_its_columns_and_their_types():
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("a", 2)])
    rows = pd.DataFrame(
        {"brand": ["Acme", "Acme", None], "year": [1999, 1999, np.nan], "cluster": 7}, index
    )
    before = rows.copy()
    found = dedupe(rows, columns=["brand", "year"])
    pd.testing.assert_frame_equal(found[list(rows)], before)
    pd.testing.assert_frame_equal(rows, before)
    assert originals(found) == [None, ("a", 1), None]
    assert found["cluster_2"].tolist()[:2] == [1, 1]


@pytest.mark.parametrize(
    "given",
    [
        tuple,
        np.array,
        iter,
        pd.Series,
        pd.Index,
        lambda texts: [{"id": 1, "text": t} for t in texts],
    ],
)
def test_what_python_users_hold_is_read(given):
    assert originals(dedupe(given(CHAIN), threshold=4.5)) == [None, 0, None, None]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("rows.csv", "not the str 'rows.csv'"),
        ({"a": "b"}, "not the dict"),
        (["a", 5], "Row 2 has the int 5"),
        (["a", "b" * 10_001], "Row 2 has a text of 10,001"),
        (pd.DataFrame({"one": CHAIN, "two": CHAIN}), r"Choose with columns=\.\.\."),
    ],
)
def test_anything_else_is_refused(rows, message):
    with pytest.raises(DataError, match=message):
        dedupe(rows)


@pytest.mark.parametrize("is_exact", [True, False])
def test_candidates_give_the_pairs_of_scoring_all_for_far_less(monkeypatch, is_exact):
    monkeypatch.setattr(neighbours, "_COSINES_A_VECTOR", 1_000 if is_exact else 1)
    texts = [*unrelated(80), *(f"{text} too" for text in unrelated(80)[::2])]
    (found, pairs), (full, every) = (
        dedupe(texts, candidates=way, pairs_from=4) for way in ("auto", "all")
    )
    assert (found.attrs["candidates"], len(pairs)) == ("tfidf", 40)
    pd.testing.assert_frame_equal(pairs, every)
    assert originals(found) == originals(full)
    assert found.attrs["scored"] < full.attrs["scored"] / 50


def test_scoring_stops_where_candidates_no_longer_pay(monkeypatch):
    monkeypatch.setattr(job, "_BATCH", 50)
    monkeypatch.setattr(job, "_MOST_BATCHES", 1_000)
    (stem,) = unrelated(1, words=28, seed=1)
    alike = [f"{stem} {text}" for text in unrelated(150)]
    found = dedupe([*alike, *(f"{text} too" for text in alike[:60])])
    assert originals(found)[150:] == list(range(60))
    assert found.attrs["scored"] == 150


def test_a_row_meets_the_kept_row_of_its_duplicate():
    words = [text.replace(" ", "") for text in unrelated(12, words=6)]
    kept, between, last = (words[start : start + 10] for start in range(3))
    # These look closer to the first and the last than they do to each other, and share no word.
    decoys = [[f"{word}s" for word in own] for own in (kept, last)]
    texts = list(map(" ".join, [kept, between, last, *decoys]))
    found = dedupe(texts, candidates="tfidf", neighbours=2, threshold=3.9)
    assert originals(found)[:3] == [None, 0, 0]


def test_small_batches_of_a_large_job_go_to_workers(monkeypatch):
    monkeypatch.setattr("sts.features.chunks.worker_count", lambda _: 2)
    own = job.Job(MODEL)
    assert [own.for_pairs(count).workers for count in (1_000, 1_000_000)] == [-1, 2]


def test_exact_repeats_cost_nothing_and_crowd_nothing_out():
    text = "the café's printer is out of paper"
    texts = [text] * 5_000 + ["  the cafe\u0301’s printer is  out of paper", f"{text} again"]
    found, pairs = dedupe(texts, candidates="tfidf", pairs_from=4)
    assert found.attrs["scored"] == 1
    assert links(pairs) == [(0, other) for other in range(1, 5_002)]
    assert originals(found) == [None] + [0] * 5_001


@pytest.mark.parametrize("candidates", ["auto", "tfidf"])
@pytest.mark.parametrize(
    "texts", [[], ["", " ", "\u200b", None], ["", "", "rain"], ["", "", "?!", "雨"]]
)
def test_empty_texts_are_nobodys_duplicates(candidates, texts):
    assert originals(dedupe(texts, candidates=candidates)) == [None] * len(texts)


@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize("chains", [True, False])
def test_a_big_cluster_of_tight_knots_stays_in_one_piece(monkeypatch, chains, is_exact):
    monkeypatch.setattr(neighbours, "_COSINES_A_VECTOR", 1_000 if is_exact else 10)
    (stem,) = unrelated(1, words=30)
    texts = [f"{stem} {knot} {n}" for knot in unrelated(8, words=3, seed=1) for n in range(15)]
    found = dedupe(texts, neighbours=4, chains=chains)
    assert originals(found) == [None] + [0] * 119
    assert found.attrs["crowded"] == 120
    assert found.attrs["scored"] < 120 * 6


def test_knots_that_the_model_tells_apart_stay_apart():
    (stem,) = unrelated(1)
    texts = [f"{stem} {knot} {n}" for knot in unrelated(2, words=4, seed=1) for n in range(60)]
    assert clusters(dedupe(texts)) == [list(range(60)), list(range(60, 120))]


def test_near_copies_that_differ_in_a_rare_word_cost_a_few_pairs_each():
    found = dedupe([f"my order {code} has not arrived yet" for code in unrelated(600, words=1)])
    assert originals(found) == [None] + [0] * 599
    assert found.attrs["scored"] < 600 * 12


def test_the_default_threshold_suits_the_model():
    models = (
        MODEL,
        measure_model(scale=Scale(1, 11)),
        measure_model(scale=UNIT_SCALE, threshold=0.45),
    )
    assert [dedupe(CHAIN, model=model).attrs["threshold"] for model in models] == [4, 9, 0.45]


@pytest.mark.parametrize("threshold", [-1, 80, float("nan")])
def test_a_threshold_off_the_scale_is_refused(threshold):
    with pytest.raises(ConfigError, match="from 0 to 5"):
        dedupe(["a", "b"], threshold=threshold)


@pytest.mark.real
def test_an_encoder_proposes_paraphrases_that_share_no_word():
    model = measure_model(Embedding())
    texts = ["The physician purchased an automobile.", "A doctor bought a car.", *unrelated(100, 1)]
    found = dedupe(texts, model=model, threshold=3.5)
    assert (found.attrs["candidates"], originals(found)[1]) == ("embedding", 0)
    assert originals(dedupe(texts[:2], model=model, threshold=3.5, candidates="tfidf"))[1] is None
    hits = sts.search(texts[1:], texts[0], model=model, top=1, candidates="embedding")
    assert hits.index.tolist() == [0]

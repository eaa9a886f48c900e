"""Decisions that were downloaded from the review page of release 0.2.0 still serve."""

import json

import pandas as pd
import pytest

import sts
from sts.data.tables.reading import read_pairs
from tests.compatibility.released import EXPECTED_2, FORMAT_2, PAIRS_2

DECISIONS = FORMAT_2 / "decisions"


def test_each_decision_comes_back_with_its_texts():
    pairs = read_pairs(DECISIONS / "dedupe.csv")
    assert pairs.gold.tolist() == [1] * 9 + [0, 1, 0, 1] + [0] * 11
    sheet = '=SUM(A1) gives "0",{}in the café\'s sheet'
    assert pairs.pairs[3] == (sheet.format(" "), sheet.format("\n") + "s")
    assert read_pairs(DECISIONS / "match.csv").gold.tolist() == [1, 1, 0, 0]


def test_they_give_the_threshold_that_they_gave(sts_cli):
    best = json.loads(sts_cli("threshold", DECISIONS / "dedupe.csv", "--json").out)["recommended"]
    assert (best["threshold"], best["pairs"], best["recall"]) == (3.58, 13, 1)


def test_they_train_the_model_that_they_trained(sts_cli, tmp_path):
    start = FORMAT_2 / "indexes" / "list" / "model"
    options = ["--model", start, "--output", tmp_path / "own", "--no-tracking", "--folds", 2]
    sts_cli("train", DECISIONS / "dedupe.csv", *options)
    expected = EXPECTED_2["scores"]["trained-yes-no"]
    assert sts.load(tmp_path / "own").predict(PAIRS_2) == pytest.approx(expected, abs=1e-4)


def test_dedupe_and_match_honour_each_of_them():
    asked, answered, questions = (
        pd.read_csv(DECISIONS / f"{name}.csv")["question"]
        for name in ("asked", "answered", "questions")
    )
    found = sts.dedupe(questions, model="instant", decisions=DECISIONS / "dedupe.csv")
    kept = dict(zip(questions, found["duplicate_of"].fillna(found.index.to_series()), strict=True))
    pairs = read_pairs(DECISIONS / "dedupe.csv")
    assert [kept[first] == kept[second] for first, second in pairs.pairs] == pairs.gold.tolist()
    matched = sts.match(asked, answered, model="instant", decisions=DECISIONS / "match.csv")
    matches = set(zip(matched["question"], matched["right_question"], strict=True))
    pairs = read_pairs(DECISIONS / "match.csv")
    assert [pair in matches for pair in pairs.pairs] == pairs.gold.tolist()

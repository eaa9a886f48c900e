"""A cascade runs its slow group only for similar pairs, and hands over without a jump."""

from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.errors import ConfigError
from sts.features.cascade import Cascade
from sts.features.surface.strings import LevenshteinSimilarity
from sts.runner import run
from sts.runner.protocol import POOLED

RECIPE = ["features.groups=[baseline,weighted_overlap,levenshtein]", "learner=linear", "workers=1"]
CASCADE = "features.cascade={group:levenshtein,gate:baseline,thresholds:[0.4],lengths:[1]}"
PAIRS = [pair for each in load_sets(["sample"]) for pair in each.pairs]


@pytest.fixture(scope="module")
def record():
    return run(load_spec([*RECIPE, CASCADE, "evaluate=both"]))


def test_the_slow_group_reads_only_the_similar_pairs(record, monkeypatch):
    def counted(group, pairs):
        read.update(frozenset((a.raw, b.raw)) for a, b in pairs)
        return compute(group, pairs)

    read, compute = set(), LevenshteinSimilarity.compute
    monkeypatch.setattr(LevenshteinSimilarity, "compute", counted)
    record.models[POOLED].predict(PAIRS)
    is_similar = record.test_features.iloc[:, 0] > 0.4
    assert 0.2 < is_similar.mean() < 0.8
    assert [frozenset(pair) in read for pair in PAIRS] == is_similar.tolist()


def test_a_run_and_its_saved_model_agree_in_any_order_and_batch(record, tmp_path):
    record.models[POOLED].save(tmp_path / "model")
    model = sts.load(tmp_path / "model")
    assert model.predict(PAIRS) == pytest.approx(record.predictions["prediction"].to_numpy())
    alone = [model.predict([pair[::-1]])[0] for pair in PAIRS[:30]]
    assert alone == pytest.approx(model.predict(PAIRS)[:30], abs=1e-12)


def test_the_learner_is_that_of_a_run_without_the_cascade(record):
    model, plain = record.models[POOLED], run(load_spec(RECIPE)).models[POOLED]
    uncut = replace(model, features=replace(model.features, cascade=None))
    assert uncut.predict(PAIRS) == pytest.approx(plain.predict(PAIRS))
    assert model.predict(PAIRS) != pytest.approx(plain.predict(PAIRS))


def test_training_on_a_cascade_keeps_it(record):
    start = record.models[POOLED]
    labels = 2 * start.predict(PAIRS)
    model = sts.train(PAIRS, labels, scale=(0, 10), model=start, tracking=False)
    assert model.features.cascade == start.features.cascade
    assert model.predict(PAIRS) == pytest.approx(labels, abs=0.01)


def test_the_weight_has_no_jump_in_the_gate_or_the_length():
    cascade = Cascade("slow", "quick")
    by_gate = cascade.weights([("a", "b")] * 1001, {"quick": np.linspace(0, 1, 1001)[:, None]})
    pairs = [("word " * count, "word") for count in range(60)]
    by_length = cascade.weights(pairs, {"quick": np.full((60, 1), 0.5)})
    assert (by_gate[0], by_gate[-1], by_length[0], by_length[-1]) == (0, 1, 1, 0)
    assert np.diff(by_gate).max() < 0.02
    assert np.abs(np.diff(by_length)).max() < 0.3


@pytest.mark.parametrize("groups", ["[baseline]", "[levenshtein]"])
def test_a_cascade_without_one_of_its_stages_changes_nothing(groups):
    overrides = [*RECIPE, f"features.groups={groups}"]
    plain, cut = (run(load_spec(each)).predictions for each in (overrides, [*overrides, CASCADE]))
    assert cut["prediction"].tolist() == plain["prediction"].tolist()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("{group:levenstein}", "Did you mean levenshtein"),
        ("{group:levenshtein,gate:baselin}", "Did you mean baseline"),
        ("{group:weighted_overlap}", "one score"),
        ("{group:levenshtein,thresholds:[0.5]}", "one for each length"),
        ("{group:levenshtein,lengths:[48,24]}", "rising"),
        ("levenshtein", r"features\.cascade"),
    ],
)
def test_a_wrong_cascade_is_refused(setting, message):
    with pytest.raises(ConfigError, match=message):
        load_spec([*RECIPE, f"features.cascade={setting}"])


@pytest.mark.real
def test_the_default_model_keeps_its_cross_encoder_for_the_pairs_that_need_it():
    close = [
        ("The lift is working again.", "The lift is not working again."),
        ("The bank repaid the builder.", "The builder repaid the bank."),
        ("Our flight leaves at dawn.", "We fly out at sunrise."),
    ]
    close.append(("That is not bad.", "That is good."))
    far = [
        (
            "The lift to the fourth floor has been working since noon.",
            "Peel the potatoes, and boil them in salted water for twenty minutes.",
        )
    ]
    model, before = sts.load(), sts.load("balanced@1")
    assert model.predict(close) == pytest.approx(before.predict(close), abs=1e-9)
    assert model.predict(far) < 0.5
    assert not model.features.extract_chunk(far).blocks["tuned"].any()

"""`sts train --tune`, with a tiny transformer."""

import itertools
import json

import numpy as np
import pytest

import sts
from sts.encoders import tuning
from tests.encoders import tiny
from tests.encoders.models import needs_torch

pytestmark = needs_torch

TEXTS = [" ".join(words) for words in itertools.product(["cat", "dog"], *[["a", "the", "on"]] * 2)]
PAIRS = list(itertools.combinations(TEXTS, 2))
CATS = np.array([(a + b).count("cat") for a, b in PAIRS])


@pytest.fixture(scope="module")
def cat_counter(tmp_path_factory):
    """A saved model whose transformer has learned to count cats, which is no similarity."""
    from sts.data.pairs import UNIT_SCALE
    from sts.features.feature_set import FeatureSet
    from sts.features.neural.tuned import TunedTransformer
    from sts.learners import PassThroughRegressor

    folder = tmp_path_factory.mktemp("counter")
    tiny.save_tunable(folder / "tiny", "cross")
    group = TunedTransformer(str(folder / "tiny"), learning_rate=0.01, epochs=6, backend="torch")
    group.fit(PAIRS, CATS).set_params(epochs=1, batch_size=64, learning_rate=1e-3)
    learner = PassThroughRegressor().fit([[0.0]], [0.0])
    sts.Model(FeatureSet({"tuned": group}), learner, UNIT_SCALE).save(folder / "model")
    return folder / "model"


@pytest.fixture
def train(sts_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(labels, *options, expect=0):
        rows = [f"{a},{b},{label}\n" for (a, b), label in zip(PAIRS, labels, strict=True)]
        (tmp_path / "marked.csv").write_text("first,second,label\n" + "".join(rows))
        usual = ["--model", "basic", "--output", "mine", "--no-tracking", "--folds", 2]
        return sts_cli("train", "marked.csv", *usual, *options, expect=expect)

    return call


def test_it_says_how_long_and_that_it_beat_the_plain_head(train, cat_counter):
    outcome = train(CATS * 2.5, "--tune-model", cat_counter, "--json")
    assert "will take about 1 minute." in outcome.err
    report = json.loads(outcome.out)
    assert report["tuning_verdict"].startswith("Tuning beat the plain head")
    assert report["tuning_gain"]["pearson"] == pytest.approx(
        report["trained"]["pearson"] - report["plain"]["pearson"]
    )
    assert (
        report["plain"] == json.loads(train(CATS * 2.5, "--json", "--output", "p").out)["trained"]
    )
    assert np.corrcoef(sts.load("mine").predict(PAIRS), CATS)[0, 1] > 0.8


def test_labels_without_sense_gain_nothing_and_nothing_is_tuned_twice(
    train, cat_counter, monkeypatch
):
    labels = np.random.default_rng(0).choice(["yes", "no"], len(PAIRS))
    printed = train(labels, "--tune-model", cat_counter).out
    assert "Tuning did not clearly beat the plain head" in printed
    monkeypatch.setattr("sts.features.neural.stages.tune", pytest.fail)
    assert train(labels, "--tune-model", cat_counter).out == printed


def test_what_cannot_be_tuned_is_named(train, monkeypatch):
    assert "no tuned transformer" in train(CATS * 2.5, "--tune-model", "basic", expect=2).err
    monkeypatch.setattr(tuning, "find_spec", lambda name: name != "peft")
    assert "Tuning needs peft" in train(CATS * 2.5, "--tune", expect=2).err

"""The groups on a cross-encoder."""

import json

import numpy as np
import pytest

from sts.data.pairs import SEMEVAL_SCALE
from sts.encoders.pair_encoder import pair_encoder
from sts.encoders.published import NLI_MINILM
from sts.errors import ConfigError, DataError
from sts.features.extraction import Extractor
from sts.features.feature_set import FeatureSet
from sts.features.neural.cross_encoder import CrossEncoder, Entailment
from sts.features.neural.probe import EntailmentProbe
from sts.learners import PassThroughRegressor
from sts.model.model import Model, load_model
from tests.encoders.models import (
    PAIRS,
    assert_keeps_the_contract,
    needs_torch,
    record_inputs,
)

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
THINGS = ["door", "shop", "window", "gate", "road", "bank"]
TRAINING = [
    (f"The {thing} is shut.", f"The {thing} is {state}.")
    for thing in THINGS
    for state in ("closed", "open")
]
GOLD = np.tile([5.0, 1.0], len(THINGS))


def real(test):
    return pytest.mark.real(needs_torch(test))


@real
def test_contract():
    for group in (Entailment(), CrossEncoder(RERANKER), EntailmentProbe().fit(TRAINING, GOLD)):
        assert_keeps_the_contract(group)


@real
def test_logits_are_named_by_the_models_labels():
    group = Entailment()
    one_way, opposed, _ = (
        dict(zip(group.columns(), row, strict=True)) for row in group.transform(PAIRS)
    )
    assert one_way["nli_entailment_min"] < 0 < one_way["nli_entailment_max"]
    assert opposed["nli_entailment_max"] < 0 < opposed["nli_contradiction_min"]


@real
def test_a_cross_encoder_gives_the_probability_of_its_label():
    related, _, unrelated = CrossEncoder(RERANKER).transform(PAIRS)[:, 0]
    assert 0 < unrelated < related < 1
    assert CrossEncoder(NLI_MINILM, label="contradiction").transform(PAIRS)[1, 0] > 0.9


@pytest.mark.parametrize("kind", [Entailment, CrossEncoder])
def test_labels_that_do_not_suit_are_listed(tmp_path, kind):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"1": "glad", "0": "sad"}}))
    with pytest.raises(ConfigError, match="sad, glad"):
        kind(str(tmp_path)).prepare()


@real
def test_the_probe_learns_and_its_training_rows_have_not_seen_their_labels():
    features = FeatureSet({"probe": EntailmentProbe()})
    extracted = features.extract([*TRAINING, TRAINING[0]], Extractor(cache=False))
    groups = np.array([*range(len(TRAINING)), 0])
    _, table = features.fit_table(extracted, np.append(GOLD, 5), groups)
    assert table[0::2].min() > table[1::2].max()

    # A wrong label, given twice, is learned by the fit but does not reach its own rows.
    wrong = np.array([0, *GOLD[1:], 0])
    fitted, table = features.fit_table(extracted, wrong, groups)
    assert fitted.table(extracted)[0, 0] < table[0, 0] - 1
    assert EntailmentProbe().fit_transform(extracted.pairs, wrong) == pytest.approx(table)


def test_the_probe_needs_pairs_to_hold_out():
    with pytest.raises(DataError, match="two distinct pairs"):
        EntailmentProbe().fit([("a", "b"), ("B", "a")], np.array([1.0, 2.0]))


@real
def test_a_run_stores_states_and_a_saved_model_does_not(tmp_path, empty_cache, monkeypatch):
    features = FeatureSet({"entailment": Entailment(), "probe": EntailmentProbe()})
    extracted = features.extract(TRAINING, Extractor())
    pair_encoder.cache_clear()
    seen = record_inputs(monkeypatch)
    fitted = features.fit_table(extracted, GOLD, np.arange(len(GOLD)))[0].only(["nli_probe"])
    assert not seen

    learner = PassThroughRegressor().fit(np.zeros((1, 1)), np.zeros(1))
    Model(fitted, learner, SEMEVAL_SCALE).save(tmp_path / "model")
    loaded = load_model(tmp_path / "model").features.groups["probe"]
    (store,) = empty_cache.glob("encoders/pairs-*")
    before = store.read_bytes()
    both = FeatureSet({"entailment": Entailment(), "probe": loaded})
    extracted = both.extract(PAIRS, Extractor(cache=False))
    assert set(extracted.blocks) == {"entailment", "probe"}
    assert both.table(extracted)[:, -1:] == pytest.approx(fitted.groups["probe"].transform(PAIRS))
    assert len(seen) == 2 * len(PAIRS)
    assert store.read_bytes() == before

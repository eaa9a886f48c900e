"""Other people's models give the vectors that sentence-transformers gives."""

import numpy as np
import pytest

from sts.encoders.files import ModelFiles
from sts.encoders.pair_encoder import PairEncoder
from sts.encoders.sentence_encoder import POOLINGS, SentenceEncoder
from sts.encoders.transformer import ModelChoice
from sts.errors import ResourceError
from tests.encoders.models import needs_torch
from tests.encoders.tiny import TEXTS, add_modules, save_model, write

pytestmark = needs_torch

PROMPTED = {"prompts": {"ask": "query: ", "other": "rain "}, "default_prompt_name": "ask"}


@pytest.fixture
def peer():
    return pytest.importorskip("sentence_transformers")


def encoder(folder, **settings):
    return SentenceEncoder(ModelChoice(ModelFiles(str(folder)), **settings))


def assert_agree(peer, folder, own):
    expected = peer.SentenceTransformer(str(folder)).encode(TEXTS, normalize_embeddings=True)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert own.sentence_vectors(TEXTS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("pooling", "settings"),
    [
        ({"pooling_mode_mean_tokens": True}, {"truncate_dim": 5}),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}, {"truncate_dim": 20}),
        ({"pooling_mode_mean_sqrt_len_tokens": True, "pooling_mode_lasttoken": True}, {}),
        ({"pooling_mode": "mean"}, PROMPTED),
        ({"pooling_mode": "mean"}, PROMPTED | {"default_prompt_name": None}),
        ({"pooling_mode": list(POOLINGS), "include_prompt": False}, PROMPTED),
    ],
)
def test_a_models_own_settings_are_followed(peer, tmp_path, pooling, settings):
    save_model(tmp_path)
    add_modules(tmp_path, pooling, **settings)
    assert_agree(peer, tmp_path, encoder(tmp_path))


def test_a_language_model_is_pooled_by_its_last_token(peer, tmp_path):
    save_model(tmp_path, "llama", "AutoModelForCausalLM")
    assert_agree(peer, tmp_path, encoder(tmp_path))


@pytest.mark.parametrize("mode", POOLINGS)
def test_a_chosen_pooling_overrules_the_models(peer, tmp_path, mode):
    save_model(tmp_path)
    add_modules(tmp_path, {"pooling_mode": ["max", "cls"]})
    chosen = encoder(tmp_path, pooling=mode)
    add_modules(tmp_path, {"pooling_mode": mode})
    assert_agree(peer, tmp_path, chosen)


def test_a_cross_encoder_has_its_prompt_before_the_first_text(peer, tmp_path):
    save_model(tmp_path / "bare", head="AutoModelForSequenceClassification")
    original = peer.CrossEncoder(str(tmp_path / "bare"), **PROMPTED)
    original.save(str(tmp_path / "saved"), create_model_card=False)
    first, second = sorted(TEXTS[:2])
    choice = ModelChoice(ModelFiles(str(tmp_path / "saved")))
    (reading,) = PairEncoder(choice).read([(first, second)])
    expected = original.predict([(first, second), (second, first)])
    assert reading.logits == pytest.approx(expected, abs=1e-5)


def test_spans_point_into_the_text_and_not_the_prompt(tmp_path):
    save_model(tmp_path)
    add_modules(tmp_path, {}, **PROMPTED)
    (encoded,) = encoder(tmp_path).encode(["a dog"])
    assert ["a dog"[start:end] for start, end in encoded.spans] == ["", "", "", "a", "dog", ""]


def test_settings_that_cannot_be_followed_are_refused(tmp_path):
    add_modules(tmp_path, {}, default_prompt_name="lost")
    with pytest.raises(ResourceError, match="default prompt, 'lost'"):
        encoder(tmp_path)
    write(tmp_path, "1_Pooling/config.json", {"pooling_mode": "median"})
    with pytest.raises(ResourceError, match="unknown pooling: median"):
        encoder(tmp_path)
    (tmp_path / "1_Pooling/config.json").unlink()
    with pytest.raises(ResourceError, match=r"no file 1_Pooling/config\.json"):
        encoder(tmp_path)

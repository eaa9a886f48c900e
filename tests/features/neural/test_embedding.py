import json

import numpy as np
import pytest

from sts.encoders.files import ModelFiles
from sts.encoders.published import MINILM
from sts.encoders.sentence_encoder import sentence_encoder
from sts.errors import ConfigError
from sts.features.identity import group_identity
from sts.features.neural.cross_encoder import CrossEncoder
from sts.features.neural.embedding import Embedding
from sts.features.neural.soft_alignment import SoftAlignment
from tests.encoders.models import PAIRS, assert_keeps_the_contract, record_inputs

POOLING = "sentence_transformers.models.Pooling"


@pytest.mark.real
@pytest.mark.parametrize("group", [Embedding(), SoftAlignment()])
def test_contract(group):
    assert_keeps_the_contract(group)
    equal, empty = group.transform([("x", " x"), ("", "rain")])
    assert (equal == 1).all()
    assert (empty == 0).all()


@pytest.mark.real
def test_cosines_are_those_of_sentence_transformers():
    # From sentence-transformers 6.3 with sentence-transformers/all-MiniLM-L6-v2.
    assert Embedding().transform(PAIRS)[:, 0] == pytest.approx(
        [0.66745, 0.87429, -0.0044], abs=1e-4
    )


@pytest.mark.real
def test_sentence_vectors_give_the_same_cosines():
    group = Embedding()
    vectors = group.sentence_vectors([*PAIRS[0], " ", PAIRS[0][0]])
    cosine = group.transform(PAIRS[:1]).item()
    assert vectors @ vectors[0] == pytest.approx([1, cosine, 0, 1], abs=1e-5)
    assert group.sentence_vectors([]).shape == (0, 384)


@pytest.mark.real
def test_two_groups_encode_each_sentence_once(monkeypatch):
    seen = record_inputs(monkeypatch)
    pairs = [("Owls hoot.", "Frogs croak."), ("Owls hoot.", "Bees hum.")]
    Embedding().transform(pairs)
    SoftAlignment().transform(pairs)
    assert sorted(seen) == ["Bees hum.", "Frogs croak.", "Owls hoot."]


@pytest.mark.real
def test_cut_texts_are_counted_in_one_warning(caplog):
    pairs = [("long " * 300, "short"), ("longer " * 400, "short")]
    Embedding().transform(pairs)
    SoftAlignment().transform(pairs)
    (warning,) = caplog.messages
    assert "256 tokens" in warning
    assert "2 of the texts" in warning


@pytest.mark.real
def test_a_local_folder_is_pooled_as_its_files_say(tmp_path, empty_cache):
    folder = tmp_path / "model"
    (folder / "pool").mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "onnx/model_quantized.onnx"):
        (folder / name.removeprefix("onnx/")).symlink_to(ModelFiles(MINILM).path(name))
    (folder / "modules.json").write_text(json.dumps([{"type": POOLING, "path": "pool"}]))
    (folder / "pool" / "config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    group = Embedding(str(folder), onnx_file="model_quantized.onnx")
    first_token = sentence_encoder(group.choice()).encode(["A cat."])[0].last[0]
    expected = first_token / np.linalg.norm(first_token)
    assert group.sentence_vectors(["A cat."])[0] == pytest.approx(expected, abs=1e-6)


def test_settings_that_are_not_set_leave_the_released_cache_key_as_it_was():
    released = {"model", "name", "revision", "backend", "onnx_file", "training_data"}
    released |= {"onnx_precision", "pooling"}
    assert group_identity(Embedding())["parameters"].keys() == released
    assert group_identity(Embedding(prompt=""))["parameters"].keys() == {*released, "prompt"}


@pytest.mark.parametrize(
    "arguments",
    [
        {"model": 3},
        {"name": "My model"},
        {"backend": "jax"},
        {"training_data": "stsb/train"},
        {"onnx_file": "model.onnx", "backend": "torch"},
        {"prompt": 3},
        {"prompt": "query: ", "prompt_name": "query"},
        {"dimensions": 0},
        {"direction": "forward"},
        {"document_prompt": "passage: "},
    ],
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises(ConfigError, match=f"Embedding.{next(iter(arguments))}"):
        Embedding(**arguments).prepare()


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        (Embedding(), ()),
        (CrossEncoder(), ("stsb/train",)),
        (Embedding("sentence-transformers/bert-base-nli-stsb-mean-tokens"), ("stsb/train",)),
        (Embedding("stsb-work/mine", training_data=["sts2014"]), ("sts2014",)),
    ],
)
def test_training_data_is_declared(group, expected):
    assert group.trained_on() == expected

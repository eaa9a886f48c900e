import shutil
import warnings

import numpy as np
import pytest

from sts.data.loading import load_sets
from sts.encoders import onnx_network, torch_network
from sts.encoders.files import ModelFiles
from sts.encoders.published import MINILM, NLI_MINILM
from sts.encoders.tokeniser import plan_batches
from sts.encoders.transformer import ModelChoice, Transformer
from sts.errors import ResourceError
from tests.encoders.models import PAIRS, needs_torch


def outputs(transformer, inputs):
    by_position = {position: parts for position, _, parts in transformer.run(inputs)}
    return [by_position[position] for position in range(len(inputs))]


def assert_same(first, second):
    for own, other in zip(first, second, strict=True):
        for part, twin in zip(own, other, strict=True):
            assert part is twin is None or np.allclose(part, twin, atol=1e-4)


def test_batches_keep_to_the_budget_and_pad_little():
    lengths = [300, *np.random.default_rng(0).integers(3, 60, 200)]
    batches = list(plan_batches(lengths, 256, 0.1))
    assert sorted(position for batch in batches for position in batch) == list(range(201))
    assert batches.pop() == [0]
    assert len(batches) < 40
    for batch in batches:
        own = [lengths[position] for position in batch]
        assert len(own) * max(own) <= min(256, 1.1 * sum(own))


@pytest.mark.real
@pytest.mark.parametrize(
    "choice",
    [
        ModelChoice(ModelFiles(MINILM)),
        ModelChoice(ModelFiles(MINILM), onnx_file="onnx/model_quantized.onnx"),
        pytest.param(ModelChoice(ModelFiles(NLI_MINILM), "torch"), marks=needs_torch),
    ],
    ids=["onnx", "quantised", "torch"],
)
def test_values_do_not_depend_on_the_batch(choice):
    transformer = Transformer(choice, classifies=choice.backend == "torch")
    # Near enough in length to share a padded batch.
    texts = [
        "The old dog slept by the door.",
        "The old cat slept by the front door.",
    ]
    alone = [outputs(transformer, [text])[0] for text in texts]
    assert len(alone[0].middle) == len(alone[1].middle) - 1
    assert_same(outputs(transformer, texts), alone)


@pytest.mark.real
def test_int8_is_near_float32_and_the_same_in_any_batch_and_thread(monkeypatch):
    monkeypatch.setattr(onnx_network, "threads", lambda: 2)
    exact, rounded = (
        Transformer(ModelChoice(ModelFiles(MINILM), onnx_precision=precision), classifies=False)
        for precision in ("float32", "int8")
    )
    texts = [text for pair in load_sets(["sample/news"])[0].pairs for text in pair]
    together = outputs(rounded, texts)
    for text, own, reference in zip(texts, together, outputs(exact, texts), strict=True):
        (alone,) = outputs(rounded, [text])
        assert np.array_equal(alone.last, own.last)
        assert 0.99 < np.corrcoef(own.last.mean(0), reference.last.mean(0))[0, 1] < 0.99999


@pytest.mark.real
@needs_torch
@pytest.mark.parametrize("opset", [14, 18])
def test_an_export_gives_the_logits_and_layers_of_its_original(tmp_path, empty_cache, opset):
    import torch
    from transformers import BertConfig, BertForSequenceClassification

    config = BertConfig(
        hidden_size=16, num_hidden_layers=3, num_attention_heads=2, intermediate_size=16
    )
    torch.manual_seed(0)
    model = BertForSequenceClassification(config).eval()
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    folder = tmp_path / "model"
    model.save_pretrained(folder)
    shutil.copy(ModelFiles(MINILM).path("tokenizer.json"), folder)
    names = ["input_ids", "attention_mask", "token_type_ids"]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(torch.tensor([[1, 1, 1], [1, 1, 0]]) for _ in names),
            folder / "model.onnx",
            input_names=names,
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "token"} for name in names},
            opset_version=opset,
            dynamo=False,
        )
    exported, original = (
        outputs(Transformer(ModelChoice(ModelFiles(str(folder)), backend), True), PAIRS)
        for backend in ("onnx", "torch")
    )
    assert_same(exported, original)
    in_int8 = ModelChoice(ModelFiles(str(folder)), "onnx", onnx_precision="int8")
    for rounded, exact in zip(outputs(Transformer(in_int8, True), PAIRS), original, strict=True):
        assert 0 < np.abs(rounded.last - exact.last).max() < 0.1


@pytest.mark.parametrize(
    ("backend", "weights", "message"),
    [
        ("onnx", "model.safetensors", "no ONNX export"),
        ("auto", "model.onnx", r"Cannot load .*model\.onnx"),
        pytest.param("auto", "pytorch_model.bin", "Pickled ones are never", marks=needs_torch),
    ],
)
def test_unusable_weights_are_refused(tmp_path, backend, weights, message):
    (tmp_path / weights).write_text("not weights")
    with pytest.raises(ResourceError, match=message):
        Transformer(ModelChoice(ModelFiles(str(tmp_path)), backend), classifies=False)


def test_without_torch_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(torch_network, "find_spec", lambda name: None)
    with pytest.raises(ResourceError, match="`torch` extra"):
        Transformer(ModelChoice(ModelFiles(str(tmp_path))), classifies=False)

# ruff: noqa: F811 (a fixture is imported by name)
"""Exports of every usual form give the vectors of their originals."""

import os
import subprocess
import sys

import pytest

from sts.encoders.files import ModelFiles
from sts.encoders.sentence_encoder import SentenceEncoder
from sts.encoders.transformer import ModelChoice
from sts.errors import ResourceError
from tests.encoders.hub import MODEL, hub  # noqa: F401
from tests.encoders.models import needs_torch
from tests.encoders.tiny import INPUTS, TEXTS, export, files_of, save_model, set_weights_apart


@pytest.fixture
def folder(tmp_path, empty_cache):
    return tmp_path / "model"


def vectors(model, backend):
    return SentenceEncoder(ModelChoice(ModelFiles(str(model)), backend)).sentence_vectors(TEXTS)


@needs_torch
@pytest.mark.parametrize(
    ("kind", "dtype"), [("bert", "int32"), ("roberta", "int64"), ("mpnet", "int64")]
)
def test_position_ids_are_those_of_the_original(folder, kind, dtype):
    export(save_model(folder, kind), folder / "model.onnx", [*INPUTS, "position_ids"], dtype)
    assert vectors(folder, "onnx") == pytest.approx(vectors(folder, "torch"), abs=1e-5)


@needs_torch
@pytest.mark.parametrize("location", ["model.onnx.data", "model.onnx_data"])
def test_weights_may_lie_apart_in_a_folder_or_on_the_hub(folder, hub, location):
    export(save_model(folder), folder / "onnx/model.onnx")
    expected = pytest.approx(vectors(folder, "torch"), abs=1e-5)
    set_weights_apart(folder / "onnx/model.onnx", location)
    (folder / "model.safetensors").unlink()
    hub.commits["a" * 40] = files_of(folder)
    assert vectors(folder, "auto") == expected
    assert vectors(MODEL, "auto") == expected

    weights = folder / "onnx" / location
    os.truncate(weights, 100)
    with pytest.raises(ResourceError, match=f"Cannot load .*{location}"):
        vectors(folder, "auto")
    weights.unlink()
    with pytest.raises(ResourceError, match=f"keeps weights in onnx/{location}, which is missing"):
        vectors(folder, "auto")


@needs_torch
def test_an_export_of_one_fixed_shape_is_refused_with_a_way_on(folder, caplog):
    caplog.set_level("INFO", "sts")
    export(save_model(folder), folder / "model.onnx", dynamic=False)
    with pytest.raises(ResourceError, match=r"Cannot run model\.onnx.*backend to torch"):
        vectors(folder, "auto")
    assert "MB) to run in float32. This happens once." in caplog.text
    assert vectors(folder, "torch").shape == (len(TEXTS), 16)


def test_telemetry_is_off_before_the_runtime_starts():
    script = "import os, sys, sts.encoders.onnx_network\n"
    script += (
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1' and 'onnxruntime' not in sys.modules"
    )
    unset = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", script], env=unset, check=True)

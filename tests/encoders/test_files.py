# ruff: noqa: F811 (a fixture is imported by name)
import re
import shutil

import pytest
from huggingface_hub import constants

from sts.encoders.files import ModelFiles
from sts.encoders.published import MINILM, PINNED_COMMITS
from sts.errors import DownloadError, ResourceError
from tests.encoders.hub import MODEL, hub, restart  # noqa: F401

COMMIT = "a" * 40
SETTINGS = {
    "config.json": b'{"n_layers": 2}',
    "tokenizer_config.json": b"{}",
    "modules.json": b'[{"type": "models.Pooling", "path": "1_Pooling"}]',
    "1_Pooling/config.json": b"{}",
    "sentence_bert_config.json": b"{}",
    "config_sentence_transformers.json": b"{}",
}


@pytest.fixture
def offline(monkeypatch, tmp_path, empty_cache):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    restart()
    yield tmp_path / "hub"
    restart()


def test_a_pinned_identity_needs_no_download(offline):
    assert ModelFiles(MINILM).identity() == PINNED_COMMITS[MINILM]


def test_a_model_that_cannot_be_had_says_how_to_supply_it(offline):
    with pytest.raises(ResourceError, match=r"own/absent is not a folder.*HF_HUB_CACHE"):
        ModelFiles("own/absent").names()


def snapshot(home, files, commit=COMMIT):
    """Lays files out as another program's download would."""
    folder = home / "snapshots" / commit
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text(commit)
    return folder


def read_all(files):
    return {name: files.settings(name, required="/" in name) for name in SETTINGS}


def test_an_earlier_download_serves_without_the_hub(offline):
    snapshot(offline / "models--own--model", SETTINGS)
    files = ModelFiles(MODEL)
    assert (files.identity(), files.settings("config.json")) == (COMMIT, {"n_layers": 2})


@pytest.mark.parametrize("lost", SETTINGS)
def test_a_part_of_a_download_is_an_error_without_the_hub(offline, lost):
    snapshot(offline / "models--own--model", {n: c for n, c in SETTINGS.items() if n != lost})
    with pytest.raises(DownloadError, match=f"lacks {lost} of the model own/model"):
        read_all(ModelFiles(MODEL))


@pytest.mark.parametrize("evidence", ["marks", "tree", "the user's word"])
def test_a_file_that_is_known_to_be_absent_is_not_missed(offline, evidence):
    home, model = offline / "models--own--model", MODEL
    folder = snapshot(home, {"config.json": b"{}"})
    if evidence == "marks":
        (home / ".no_exist" / COMMIT).mkdir(parents=True)
        (home / ".no_exist" / COMMIT / "modules.json").touch()
    elif evidence == "tree":
        (home / "trees").mkdir()
        (home / "trees" / f"{COMMIT}.json").write_text('{"files": {"config.json": {}}}')
    else:
        with pytest.raises(DownloadError, match=re.escape(f"name {folder} as the model")):
            ModelFiles(MODEL).identity()
        model = str(folder)
    assert ModelFiles(model).settings("modules.json") == {}


def test_a_pinned_model_needs_only_the_files_that_it_has(offline):
    home = offline / f"models--{MINILM.replace('/', '--')}"
    snapshot(home, {"config.json": b"{}"}, PINNED_COMMITS[MINILM])
    assert ModelFiles(MINILM).settings("modules.json") == {}
    with pytest.raises(DownloadError, match=r"lacks tokenizer_config\.json"):
        ModelFiles(MINILM).settings("tokenizer_config.json")


def test_a_copy_of_the_hubs_cache_is_enough(hub, empty_cache, monkeypatch):
    hub.commits[COMMIT] = {"config.json": b"{}"}
    files = ModelFiles(MODEL, COMMIT)
    assert files.identity() == COMMIT
    shutil.rmtree(empty_cache)
    restart()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert files.identity() == COMMIT


@pytest.mark.parametrize("fault", ["throttled", "moved", "dropped"])
def test_a_download_outlasts_a_passing_fault(hub, monkeypatch, fault):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    hub.commits[COMMIT] = {"model.onnx": b"weights"}
    hub.faults = {"HEAD": [fault] * 3, "GET": [fault]}
    assert ModelFiles(MODEL).path("model.onnx").read_bytes() == b"weights"
    assert hub.faults == {"HEAD": [], "GET": []}
    assert (max(waits, default=0) >= 40) == (fault == "throttled")


def test_the_first_download_of_weights_is_announced(hub, caplog):
    caplog.set_level("INFO", "sts")
    hub.commits[COMMIT] = {"model.onnx": bytes(1_200_000)}
    for _ in range(2):
        ModelFiles(MODEL).path("model.onnx")
    assert [record.message for record in caplog.records if record.name.startswith("sts")] == [
        "Downloading model.onnx of own/model (1.2 MB). This happens once."
    ]


@pytest.mark.parametrize("name", ["model.onnx", "model.onnx.data", "model.onnx_data_1"])
def test_a_folder_is_known_by_its_content(tmp_path, name):
    files, weights = ModelFiles(str(tmp_path)), tmp_path / name
    weights.write_bytes(b"one")
    before = files.identity()
    (tmp_path / "README.md").write_text("Notes.")
    assert files.identity() == before
    weights.write_bytes(b"other")
    assert files.identity() != before


def test_a_damaged_setting_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(ResourceError, match=r"config\.json"):
        ModelFiles(str(tmp_path)).settings("config.json")

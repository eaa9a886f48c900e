import pytest
from huggingface_hub import constants

from sts.encoders.files import ModelFiles
from sts.encoders.published import MINILM, PINNED_COMMITS
from sts.errors import ResourceError


@pytest.fixture
def offline(monkeypatch, tmp_path, empty_cache):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def test_a_pinned_identity_needs_no_download(offline):
    assert ModelFiles(MINILM).identity() == PINNED_COMMITS[MINILM]


def test_a_model_that_cannot_be_had_says_how_to_supply_it(offline):
    with pytest.raises(ResourceError, match=r"own/absent is not a folder.*HF_HUB_CACHE"):
        ModelFiles("own/absent").names()


def test_an_earlier_download_serves_without_the_hub(offline):
    home, commit = offline / "models--own--present", "a" * 40
    (home / "snapshots" / commit).mkdir(parents=True)
    (home / "snapshots" / commit / "config.json").write_text('{"n_layers": 2}')
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text(commit)
    files = ModelFiles("own/present")
    assert (files.identity(), files.settings("config.json")) == (commit, {"n_layers": 2})


def test_a_folder_is_known_by_its_content(tmp_path):
    files, weights = ModelFiles(str(tmp_path)), tmp_path / "model.onnx"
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

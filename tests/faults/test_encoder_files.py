# ruff: noqa: F811 (a fixture is imported by name)
"""A pretrained model's files survive damage, kills and full disks."""

import pytest
from huggingface_hub import constants

from sts.encoders.files import ModelFiles
from sts.encoders.hub import is_as_published
from sts.errors import ResourceError
from sts.storage.checksums import forget_checksums
from tests.encoders.hub import MODEL, hub  # noqa: F401
from tests.faults.children import full_at, in_child, obey_permissions
from tests.faults.disk import read_only, rot

COMMIT = "c" * 40
PUBLISHED = {"config.json": b'{"n_layers": 6}', "model.onnx": bytes(range(256)) * 2000}


@pytest.fixture(autouse=True)
def published(hub):
    hub.commits[COMMIT] = PUBLISHED
    ModelFiles(MODEL, COMMIT).names()


def path(name):
    return ModelFiles(MODEL, COMMIT).path(name)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_damaged_file_is_downloaded_again(hub, name, damage):
    damage(path(name))
    assert path(name).read_bytes() == PUBLISHED[name]
    assert hub.sent == [name, name]


def test_a_large_file_is_hashed_once_and_again_on_request(hub, sts_cli):
    rot(path("model.onnx"))
    assert is_as_published(path("model.onnx"))
    assert hub.sent == ["model.onnx"]
    sts_cli("fetch", "--verify")
    assert path("model.onnx").read_bytes() == PUBLISHED["model.onnx"]


def test_a_download_that_arrives_damaged_is_never_used(hub):
    hub.garbles = True
    for _ in range(2):
        with pytest.raises(ResourceError, match="arrived damaged"):
            path("model.onnx")
    hub.garbles = False
    assert path("model.onnx").read_bytes() == PUBLISHED["model.onnx"]


def test_a_kill_amid_the_download(hub):
    assert in_child(full_at(100_000, fatal=True), lambda: path("model.onnx")).name == "SIGXFSZ"
    assert path("model.onnx").read_bytes() == PUBLISHED["model.onnx"]


def test_a_full_or_read_only_cache_is_named_and_a_complete_one_serves(hub, tmp_path):
    errors = [in_child(full_at(100_000), lambda: path("model.onnx"))]
    with read_only(tmp_path):
        errors.append(in_child(obey_permissions, lambda: path("model.onnx")))
    for error in errors:
        assert f"Cannot store model.onnx in {hub.cache}" in str(error)
    weights = path("model.onnx")
    forget_checksums()
    with read_only(tmp_path):
        assert in_child(obey_permissions, lambda: path("model.onnx")) == weights


def test_without_the_hub_a_lost_setting_is_an_error(tmp_path, empty_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--own--lost" / "snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (snapshot / "modules.json").symlink_to(f"../../blobs/{'b' * 40}")
    with pytest.raises(ResourceError, match="did not supply"):
        ModelFiles("own/lost", COMMIT).settings("modules.json")

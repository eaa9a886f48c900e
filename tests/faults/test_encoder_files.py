"""The Hub's own client, against a local server that answers as the Hub does."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_url

from sts.encoders import files
from sts.encoders import files as checksums
from sts.errors import ResourceError
from sts.storage.checksums import forget_checksums
from tests.faults.children import full_at, in_child, obey_permissions
from tests.faults.disk import read_only, rot

COMMIT = "c" * 40
PUBLISHED = {"config.json": b'{"n_layers": 6}', "model.onnx": bytes(range(256)) * 2000}
# Git names a small file, and its large-file storage the others.
TAGS = {
    "config.json": hashlib.sha1(b"blob 15\0" + PUBLISHED["config.json"]).hexdigest(),
    "model.onnx": hashlib.sha256(PUBLISHED["model.onnx"]).hexdigest(),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        if name not in PUBLISHED:
            self.send_error(404)
            return None
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", TAGS[name])
        self.send_header("Content-Length", str(len(PUBLISHED[name])))
        self.end_headers()
        return name

    def do_GET(self):
        if name := self.do_HEAD():
            self.server.sent.append(name)
            self.wfile.write(PUBLISHED[name][:: -1 if self.server.garbles else 1])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path, empty_cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as running:
        running.sent, running.garbles, running.cache = [], False, tmp_path / "hub"
        url = f"http://127.0.0.1:{running.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        assert hf_hub_url("own/model", "file").startswith(url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(running.cache))
        monkeypatch.setattr(files, "_listing", lambda *_: (COMMIT, tuple(PUBLISHED)))
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def path(name):
    return files.ModelFiles("own/model", COMMIT).path(name)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_damaged_file_is_downloaded_again(hub, name, damage):
    damage(path(name))
    assert path(name).read_bytes() == PUBLISHED[name]
    assert hub.sent == [name, name]


def test_a_large_file_is_hashed_once_and_again_on_request(hub, sts_cli):
    rot(path("model.onnx"))
    assert checksums.is_as_published(path("model.onnx"))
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
    (snapshot / "modules.json").symlink_to(f"../../blobs/{TAGS['config.json']}")
    with pytest.raises(ResourceError, match="did not supply"):
        files.ModelFiles("own/lost", COMMIT).settings("modules.json")

"""A local server that answers the Hub's own client as the Hub does."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_url

from sts.encoders.hub import list_files
from sts.encoders.sentence_encoder import sentence_encoder

MODEL = "own/model"


def tag(name, content):
    """Git names a small file, and its large-file storage the others."""
    if name.endswith(".json"):
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    return hashlib.sha256(content).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        commit, _, name = self.path.removeprefix(f"/{MODEL}/resolve/").partition("/")
        content = self.server.commits.get(commit, {}).get(name)
        faults = self.server.faults[self.command]
        fault = faults.pop(0) if faults else None
        if fault == "throttled":
            self.start(b"", {"Retry-After": 40}, 429)
        elif fault == "moved":
            self.start(b"", {"Location": self.path}, 307)
        if fault:  # Any other drops the connection.
            return None
        if content is None:
            self.send_error(404)
            return None
        self.start(content, {"X-Repo-Commit": commit, "ETag": tag(name, content)})
        return name, content

    def do_GET(self):
        if self.path.startswith(f"/api/models/{MODEL}/revision/"):
            revision = self.path.rpartition("/")[2]
            commit = list(self.server.commits)[-1] if revision == "main" else revision
            siblings = [{"rfilename": name} for name in self.server.commits[commit]]
            content = json.dumps({"id": MODEL, "sha": commit, "siblings": siblings}).encode()
            self.start(content, {})
            self.wfile.write(content)
        elif found := self.do_HEAD():
            self.server.sent.append(found[0])
            self.wfile.write(found[1][:: -1 if self.server.garbles else 1])

    def start(self, content, headers, status=200):
        self.send_response(status)
        for header, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(header, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


def restart():
    """Forget what a new process would not know."""
    list_files.cache_clear()
    sentence_encoder.cache_clear()


@pytest.fixture
def hub(monkeypatch, tmp_path, empty_cache):
    """Serves `commits`, each a mapping of names to bytes. `main` is at the last."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as running:
        running.commits, running.sent, running.garbles = {}, [], False
        running.cache, running.faults = tmp_path / "hub", {"HEAD": [], "GET": []}
        url = f"http://127.0.0.1:{running.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        assert hf_hub_url(MODEL, "file").startswith(url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(running.cache))
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        restart()
        yield running
        restart()
        running.shutdown()

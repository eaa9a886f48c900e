"""A file server for download tests, and a guard that keeps those tests on this machine."""

import os
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest

from sts.fetch import download

needs_mirror = pytest.mark.skipif(not os.environ.get("STS_MIRROR"), reason="needs STS_MIRROR")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/")
        self.server.requests[name] += 1
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(name)
        if body is None or fault == "busy":
            self.send_error(503 if fault else 404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "stalled":
            self.server.closing.wait()
            return
        self.wfile.write({"truncated": body[:-5], "corrupt": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    def open_locally(request, timeout):
        assert request.host.startswith("127.0.0.1:"), f"a test asked for {request.full_url}"
        return build_opener(ProxyHandler({})).open(request, timeout=timeout)

    monkeypatch.setattr(download, "urlopen", open_locally)
    monkeypatch.setattr(download, "PAUSES_SECONDS", (0, 0))


@pytest.fixture
def server(monkeypatch, empty_cache):
    """Serves `files`, and spoils one answer for each entry of `faults`."""
    monkeypatch.delenv("STS_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.faults, running.requests = {}, [], Counter()
        running.closing = threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()

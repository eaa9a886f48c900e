"""A file server for download tests, and a guard that keeps those tests on this machine."""

import os
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from requests.adapters import HTTPAdapter

from sts.fetch import download

needs_mirror = pytest.mark.skipif(not os.environ.get("STS_MIRROR"), reason="needs STS_MIRROR")


class Throttle(NamedTuple):
    retry_after: int | str | None
    status: int = 429


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/").removesuffix("/elsewhere")
        self.server.requests[name] += 1
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(name)
        if isinstance(fault, Throttle):
            self.answer(fault.status, {"Retry-After": fault.retry_after})
        elif fault == "moved":
            self.answer(302, {"Location": f"/{name}/elsewhere"})
        elif fault == "busy" or body is None:
            self.send_error(503 if fault else 404)
        elif fault != "dropped":
            self.answer(200, {"Content-Length": len(body)})
            if fault == "stalled":
                self.server.closing.wait()
            else:
                self.wfile.write({"truncated": body[:-5], "corrupt": body[::-1]}.get(fault, body))

    def answer(self, status, headers):
        self.send_response(status)
        for header, value in headers.items():
            if value is not None:
                self.send_header(header, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    def send_locally(adapter, request, **options):
        assert request.url.startswith("http://127.0.0.1:"), f"a test asked for {request.url}"
        return send(adapter, request, **options | {"proxies": {}})

    send = HTTPAdapter.send
    monkeypatch.setattr(HTTPAdapter, "send", send_locally)


@pytest.fixture
def server(monkeypatch, empty_cache):
    """Serves `files`, and spoils an answer for each of `faults`. Pauses are only listed."""
    monkeypatch.delenv("STS_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.faults, running.requests = {}, [], Counter()
        running.closing, running.waits = threading.Event(), []
        monkeypatch.setattr(download, "sleep", running.waits.append)
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()

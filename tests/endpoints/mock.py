"""A server on loopback that speaks OpenAI's protocol, and misbehaves as a test tells it to."""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def texts(self):
        """The texts to embed, or the JSON strings in a judge's prompt."""
        if "input" in self.body:
            return self.body["input"]
        return list(map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', self.prompt)))


class Raw(NamedTuple):
    status: int
    body: object = ""
    headers: dict = {}  # noqa: RUF012


def vector(text, seed=0):
    counts = np.zeros(96)
    for start in range(len(text)):
        counts[zlib.crc32(text[start : start + 3].lower().encode(), seed) % len(counts)] += 1
    return counts - counts.mean()


def cosine(first, second):
    first, second = vector(first), vector(second)
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def vectors(texts, seed=0):
    data = [{"index": at, "embedding": vector(t, seed).tolist()} for at, t in enumerate(texts)]
    return {"data": data[::-1], "usage": {"prompt_tokens": 3 * len(texts)}}


def completion(text, tokens=None, **message):
    """`tokens` are pairs of a token and the chances of its alternatives."""
    content = [
        {
            "token": token,
            "top_logprobs": [{"token": t, "logprob": np.log(p)} for t, p in chances.items()],
        }
        for token, chances in tokens or ()
    ]
    choice = {"message": {"content": text, **message}, "logprobs": tokens and {"content": content}}
    return {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}


def usual(request):
    if request.path.endswith("/embeddings"):
        return vectors(request.texts)
    return completion(str(round(5 * max(cosine(*request.texts), 0))))


class MockEndpoint(ThreadingHTTPServer):
    """Keeps its `requests`, and answers each by `answer`. If that gives None, it does as usual."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.answer = [], usual
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(request)
        answer = self.server.answer(request) or usual(request)
        status, body, headers = answer if isinstance(answer, Raw) else Raw(200, answer)
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            own = {"Content-Type": "application/json", "Content-Length": len(content)}
            for name, value in (own | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass

"""Only tests that are marked `real` can reach the mirror, a filled cache or the network."""

import os
import subprocess
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import requests

from tests.guides import ROOT

SESSION = """
import os, subprocess, sys, pytest
from sts.encoders.hub import _home
from sts.encoders.published import shipped_checksum
from sts.settings import cache_dir, mirror_dir

def in_reach():
    script = "from huggingface_hub.constants import HF_HUB_CACHE; print(HF_HUB_CACHE)"
    childs_hub = subprocess.check_output([sys.executable, "-c", script], text=True)
    places = mirror_dir(), cache_dir(), _home("a/b"), childs_hub, os.environ.get("https_proxy")
    return ["filled" in str(place) for place in places]

@pytest.fixture(scope="module")
def shared():
    return in_reach()

@pytest.mark.real
def test_real(shared):
    assert all(in_reach())
    shipped_checksum("static@1.npz")

def test_offline(shared):
    assert not any(shared + in_reach())
    assert shipped_checksum.cache_info().currsize == 0
"""


def test_offline_tests_see_nothing_of_what_real_ones_have(tmp_path):
    filled = tmp_path / "filled"
    filled.mkdir()
    for name in ("test_first.py", "test_second.py"):
        (tmp_path / name).write_text(SESSION)
    given = dict.fromkeys(["STS_MIRROR", "STS_TEST_CACHE", "HF_HUB_CACHE"], str(filled))
    given |= {"https_proxy": os.environ["https_proxy"] + "/filled", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | given, capture_output=True, text=True
    )
    assert "4 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_request_for_another_host_goes_to_a_closed_port(scheme):
    url = f"{scheme}://example.invalid"
    assert requests.utils.get_environ_proxies(url)[scheme].startswith("http://127.0.0.1:")
    with pytest.raises(requests.exceptions.ProxyError):
        requests.get(url)


def test_a_server_on_loopback_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request).start()
        assert requests.get(f"http://127.0.0.1:{server.server_port}").ok

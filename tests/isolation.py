"""A pytest plugin that keeps every test offline unless it is marked `real`.

An offline test has no mirror, no network but loopback, and caches that only other offline tests
have filled. So it fails in CI as it would in a fresh clone. Subprocesses inherit all this.
"""

import functools
import gc
import os
import socket
import tempfile
from pathlib import Path

import pytest
from huggingface_hub import close_session, constants

_PROXIES = ("http_proxy", "https_proxy", "all_proxy")
_LOOPBACK = "127.0.0.1,localhost,::1"


class Isolation:
    """Switches the environment before a test and its fixtures are set up."""

    def __init__(self, config):
        # The workers of pytest-xdist share the caches, so that each resource is built once.
        self._own_folder = tempfile.TemporaryDirectory(
            prefix="sts-tests-", ignore_cleanup_errors=True
        )
        self._folder = Path(getattr(config, "workerinput", {}).get("caches", self._own_folder.name))
        self._patch = pytest.MonkeyPatch()
        self._is_real = None
        # A port that is bound and not listening refuses every connection.
        self._closed_port = socket.socket()
        self._closed_port.bind(("127.0.0.1", 0))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["caches"] = str(self._folder)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self):
        """Import the test files offline. Those that ask for a mirror find an empty one."""
        has_mirror = os.environ.get("STS_MIRROR")
        self._go_offline()
        if has_mirror:
            self._patch.setenv("STS_MIRROR", self._own_folder.name)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        """Run a file's offline tests first, so that they get no fixture that a real test built."""
        files = {path: at for at, path in enumerate(dict.fromkeys(item.path for item in items))}
        items.sort(key=lambda item: (files[item.path], _is_real(item)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self._switch(_is_real(item))

    def pytest_unconfigure(self):
        self._patch.undo()
        self._closed_port.close()
        self._own_folder.cleanup()

    def _switch(self, is_real):
        if is_real == self._is_real:
            return
        self._patch.undo()
        self._patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        if is_real:
            cache = os.environ.get("STS_TEST_CACHE") or self._folder / "real-cache"
            self._patch.setenv("STS_CACHE", str(cache))
        else:
            self._go_offline()
        if self._is_real:
            _forget_loaded_resources()
        close_session()  # The Hub's client reads the proxies once.
        self._is_real = is_real

    def _go_offline(self):
        proxy, hub = f"http://127.0.0.1:{self._closed_port.getsockname()[1]}", self._folder / "hub"
        self._patch.delenv("STS_MIRROR", raising=False)
        self._patch.setenv("STS_CACHE", str(self._folder / "cache"))
        for name, value in (dict.fromkeys(_PROXIES, proxy) | {"no_proxy": _LOOPBACK}).items():
            self._patch.setenv(name, value)
            self._patch.setenv(name.upper(), value)
        for name, value in {"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": True}.items():
            self._patch.setenv(name, str(value))
            self._patch.setattr(constants, name, value)


def _is_real(item):
    return item.get_closest_marker("real") is not None


def _forget_loaded_resources():
    """Empty the package's caches in memory, which hold what real tests have loaded."""
    cached_function = type(functools.cache(int))
    for each in gc.get_objects():
        if type(each) is cached_function and str(each.__module__).startswith("sts."):
            each.cache_clear()

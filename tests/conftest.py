import os
import shutil
import signal
from contextlib import chdir
from typing import NamedTuple

import pytest

from tests.isolation import Isolation


def pytest_configure(config):
    config.pluginmanager.register(Isolation(config))
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Tests on real resources need the mirror or leave to download. In CI they never skip."""
    if any(os.environ.get(name) for name in ("STS_MIRROR", "STS_TEST_DOWNLOADS", "CI")):
        return
    skip = pytest.mark.skip(reason="needs real resources: set STS_MIRROR or STS_TEST_DOWNLOADS=1")
    for item in items:
        if item.get_closest_marker("real"):
            item.add_marker(skip)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("STS_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """An MLflow store to copy, since creating one takes seconds."""
    from sts.tracking.store import open_store

    with chdir(tmp_path_factory.mktemp("store")):
        return open_store().folder


@pytest.fixture
def workspace(tmp_path, empty_store, monkeypatch):
    """A working directory of its own, with an empty MLflow store."""
    folder = tmp_path / "workspace"
    shutil.copytree(empty_store, folder / "mlruns")
    monkeypatch.chdir(folder)
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def sts_cli(capsys):
    """Runs the `sts` command in this process, which spares it the imports."""
    from sts.cli.main import main

    def call(*arguments, expect=0):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
        outcome = Outcome(code, *capsys.readouterr())
        assert outcome.code == expect, outcome
        return outcome

    return call

"""What a release has stored must open in every later one. Never regenerate these fixtures."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.compatibility.released import FORMAT_1


@pytest.fixture
def release():
    """The folder of a release's fixtures. Tests of a later one override it."""
    return FORMAT_1


@pytest.fixture
def released_store(release, tmp_path, monkeypatch):
    """A working directory whose `mlruns/` the release has filled."""
    store = shutil.copytree(release / "mlruns", tmp_path / "mlruns")
    for dump in store.glob("*.sql"):
        with closing(sqlite3.connect(dump.with_suffix(".db"))) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.executescript(dump.read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    return store

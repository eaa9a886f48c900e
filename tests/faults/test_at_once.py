"""Processes that need the same thing at the same moment all get it, and one of them makes it."""

import os
import signal

import sts
from sts.model import storage
from sts.storage import cache_folders, locks
from sts.storage.blobs import BlobStore
from tests.faults.children import Child, at_once, event
from tests.faults.disk import leftovers


def test_an_entry_is_made_once_and_mended_once(entry, empty_cache, tmp_path, monkeypatch):
    finish, tally = cache_folders.write_manifest, tmp_path / "tally"

    def count_and_finish(folder):
        with tally.open("a") as marks:
            marks.write("|")
        finish(folder)

    monkeypatch.setattr(cache_folders, "write_manifest", count_and_finish)
    assert at_once(entry) == [True] * 4
    assert tally.read_text() == "|"
    next(empty_cache.glob("resources/words-*/words.txt")).write_text("wrong")
    assert at_once(entry) == [True] * 4
    assert tally.read_text() == "||"
    assert not leftovers(empty_cache)


def test_one_that_waits_takes_over_from_a_killed_builder(empty_cache, monkeypatch):
    building, waiting = event(), event()
    monkeypatch.setattr(locks.log, "info", lambda *_: waiting.set())

    def stall(folder):
        (folder / "half").write_text("half")
        building.set()
        signal.pause()

    first = Child(lambda: cache_folders.cached_folder("index", {}, stall))
    assert building.wait(300)
    second = Child(
        lambda: cache_folders.cached_folder("index", {}, lambda folder: (folder / "all").touch())
    )
    assert waiting.wait(300)
    first.process.kill()
    assert first.outcome() is signal.SIGKILL
    assert {path.name for path in second.outcome().iterdir()} == {".manifest.json", "all"}
    assert not leftovers(empty_cache)


def test_a_new_store_keeps_the_entries_of_all(tmp_path):
    store = BlobStore(tmp_path / "new" / "values.sqlite")

    def add():
        key = b"%d" % os.getpid()
        store.put({key: b"value"})
        return key

    keys = at_once(add)
    assert store.get(keys) == dict.fromkeys(keys, b"value")


def test_several_can_save_a_model_to_one_folder(records, tmp_path):
    def save():
        for record in records * 5:
            record.models["pooled"].save(tmp_path / "model")

    assert at_once(save) == [None] * 4
    assert list(sts.load(tmp_path / "model").features.groups) == ["levenshtein"]
    assert not leftovers(tmp_path)


def test_a_model_that_is_replaced_while_it_loads_is_not_called_damaged(
    records, tmp_path, monkeypatch
):
    old, new = (record.models["pooled"] for record in records)
    old.save(tmp_path)
    read = storage.read_sealed

    def read_and_replace(*arguments):
        monkeypatch.setattr(storage, "read_sealed", read)
        manifest = read(*arguments)
        new.save(tmp_path)
        return manifest

    monkeypatch.setattr(storage, "read_sealed", read_and_replace)
    assert list(sts.load(tmp_path).features.groups) == ["levenshtein"]

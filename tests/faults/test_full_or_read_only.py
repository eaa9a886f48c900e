"""A place that cannot be written is named, with exit code 2, and keeps what it held."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pytest

from sts.data.tables.writing import write_table
from sts.errors import ResourceError, StsError
from sts.features.extraction import Extractor
from sts.features.surface.rouge import Rouge
from sts.runner.folder import save_record
from sts.storage.atomic import atomic_file, write_text
from sts.storage.blobs import BlobStore
from sts.storage.cache_folders import cached_folder
from tests.faults.children import full_at, full_disks, in_child, obey_permissions
from tests.faults.disk import contents, read_only

PAIRS = [("a red car", "the red cars"), ("it rains", "rain falls")]


def assert_names(error, place, reason=""):
    assert isinstance(error, StsError), repr(error)
    assert str(place) in str(error)
    assert reason in str(error)
    assert ".partial-" not in str(error)


def extract(pairs):
    return Extractor().extract({"rouge": Rouge()}, pairs)["rouge"].tolist()


def test_a_full_cache(entry, empty_cache):
    for error in full_disks(entry):
        assert_names(error, empty_cache, "free space")
        assert not contents(empty_cache)
    assert entry()


def test_an_array_whose_last_bytes_do_not_fit_is_not_cached(empty_cache):
    def build(folder):
        np.save(folder / "numbers.npy", np.zeros(1200))

    assert_names(in_child(full_at(9000), lambda: cached_folder("index", {}, build)), empty_cache)
    assert not contents(empty_cache)


def test_a_read_only_cache_serves_what_it_holds(entry, empty_cache):
    empty_cache.mkdir()
    with read_only(empty_cache):
        assert_names(in_child(obey_permissions, entry), empty_cache, "Permission denied")
    entry()
    for path in empty_cache.rglob("*"):
        os.utime(path, (1, 1))  # As after copying.
    with read_only(empty_cache):
        assert in_child(obey_permissions, entry) is True


def test_a_file_in_place_of_the_cache(entry, empty_cache):
    empty_cache.write_text("a file, not a folder")
    with pytest.raises(ResourceError, match="writable folder"):
        entry()


def test_read_only_features_serve_and_are_not_added_to(empty_cache):
    right = extract(PAIRS[:1])
    with read_only(empty_cache):
        assert in_child(obey_permissions, lambda: extract(PAIRS[:1])) == right
        assert_names(in_child(obey_permissions, lambda: extract(PAIRS)), empty_cache, "STS_CACHE")


def test_looking_into_a_store_needs_no_right_to_create_it(tmp_path):
    store = BlobStore(tmp_path / "parses" / "values.sqlite")
    with read_only(tmp_path):
        assert in_child(obey_permissions, lambda: store.get([b"key"])) == {}


def test_a_full_store_keeps_its_entries(tmp_path):
    store = BlobStore(tmp_path / "values.sqlite")
    store.put({b"old": b"value"})
    for error in full_disks(lambda: store.put({b"new": bytes(50_000)})):
        assert_names(error, store.path, "free space")
        assert store.get([b"old", b"new"]) == {b"old": b"value"}


@pytest.fixture(params=["model", "run", "a.csv", "a.jsonl", "a.parquet", "a.xlsx", "a.html"])
def result(request, records, tmp_path):
    """A place that holds an earlier result, and what would write a later one there."""
    place = tmp_path / "results" / request.param

    def write(record):
        if request.param == "model":
            record.models["pooled"].save(place)
        elif request.param == "run":
            save_record(record, place)
        elif request.param == "a.html":
            write_text(place, record.name * 50)
        else:
            write_table(place, ["name"], [[record.name]] * 50)

    write(records[0])
    return place, lambda: write(records[1])


def test_a_full_disk_spares_the_earlier_result(result):
    place, write = result
    before = contents(place.parent)
    for error in full_disks(write):
        assert_names(error, place, "File too large")
        assert contents(place.parent) == before
    assert contents(place.parent) != before


@pytest.mark.parametrize("protected", ["itself", "the folder above"])
def test_a_read_only_result_is_left_alone(result, protected):
    place, write = result
    before = contents(place.parent)
    with read_only(place if protected == "itself" else place.parent):
        assert_names(in_child(obey_permissions, write), place)
    assert contents(place.parent) == before


def test_a_run_leaves_no_part_of_the_one_that_it_replaces(records, tmp_path):
    save_record(records[0], tmp_path, [("scatter.png", b"of its predictions")])
    (tmp_path / "notes.txt").write_text("the user's own")
    save_record(replace(records[1], models={}, predictions=None, test_features=None), tmp_path)
    assert contents(tmp_path).keys() == {"run.json", "metrics.json", "notes.txt"}


@pytest.fixture
def pairs_file(tmp_path):
    (tmp_path / "pairs.csv").write_text("first,second\n" + "a red car,the red cars\n" * 200)
    return tmp_path / "pairs.csv"


@pytest.fixture
def score(records, pairs_file, tmp_path):
    records[0].models["pooled"].save(tmp_path / "model")
    return "score", "--model", tmp_path / "model", "--input", pairs_file


def test_the_command_names_a_full_place(score, sts_cli, tmp_path):
    output = tmp_path / "scores.csv"
    told = in_child(full_at(2000), lambda: sts_cli(*score, "--output", output, expect=2))
    assert told.err.endswith(f"sts score: Cannot write {output}: File too large.\n")


def test_the_command_names_a_full_temporary_folder(score, pairs_file, sts_cli):
    pairs_file.write_bytes(gzip.compress(pairs_file.read_bytes()))  # It is unpacked there.
    told = in_child(full_at(2000), lambda: sts_cli(*score, expect=2))
    assert tempfile.gettempdir() in told.err.splitlines()[-1]
    assert "File too large" in told.err


def test_a_full_temporary_folder_is_not_blamed_on_the_input(pairs_file, sts_cli):
    def score():
        with pairs_file.open() as sys.stdin:  # A child starts without one.
            return sts_cli("score", "--input", "-", expect=2)

    told = in_child(full_at(2000), score)
    assert f"Make room in the temporary folder {tempfile.gettempdir()}" in told.err


def test_a_read_only_output_is_refused_before_any_work(pairs_file, sts_cli, tmp_path, monkeypatch):
    output = tmp_path / "clusters.csv"
    output.touch(0o444)
    monkeypatch.setattr("sts.loading.load", None)
    arguments = ("dedupe", pairs_file, "--output", output)
    told = in_child(obey_permissions, lambda: sts_cli(*arguments, expect=2))
    assert told.err == f"sts dedupe: Cannot write {output}: Permission denied.\n"


def test_a_run_names_a_read_only_working_directory(sts_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with read_only(tmp_path):
        told = in_child(obey_permissions, lambda: sts_cli("run", expect=2))
    assert str(tmp_path) in told.err
    assert "Permission denied" in told.err


def test_a_copy_that_does_not_fit_names_its_target(tmp_path):
    (tmp_path / "draft").write_bytes(bytes(5000))

    def copy():
        with atomic_file(tmp_path / "copy") as staging:
            shutil.copyfile(tmp_path / "draft", staging)

    assert_names(in_child(full_at(100), copy), tmp_path / "copy", "File too large")


def sts_process(*arguments, stdout, **variables):
    command = [sys.executable, "-m", "sts", *map(str, arguments)]
    environment = os.environ | variables
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)
    return done.returncode, done.stderr.decode()


@pytest.mark.parametrize(
    ("arguments", "unbuffered"), [(["--help"], "1"), (["--help"], ""), (["fetch", "--verify"], "")]
)
def test_a_full_standard_output(arguments, unbuffered, empty_cache):
    cached_folder("index", {}, lambda _: None)
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        code, told = sts_process(*arguments, stdout=full, PYTHONUNBUFFERED=unbuffered)
    assert code == 2
    assert told.partition(": ")[2] == "Cannot write standard output: No space left on device.\n"


def test_a_reader_that_has_gone_is_no_error(empty_cache):
    cached_folder("index", {}, lambda _: None)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert sts_process("fetch", "--verify", stdout=pipe) == (0, "")

# ruff: noqa: F401, F811 (fixtures are imported by name)
import lzma
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from sts.errors import DownloadError, ResourceError
from sts.fetch import download
from sts.fetch.lookup import checksum, fetch, list_resources, obtain
from sts.fetch.resource import Source
from tests.fetch.declared import CONTENT, declare, stored, zipped
from tests.fetch.loopback import Throttle, needs_mirror, only_loopback, server


@pytest.fixture
def mirrored(server, tmp_path, monkeypatch):
    path = tmp_path / "mirror/resources/words.txt.xz"
    path.parent.mkdir(parents=True)
    monkeypatch.setenv("STS_MIRROR", str(tmp_path / "mirror"))
    return path


def test_the_mirror_comes_before_the_network(server, mirrored):
    mirrored.write_bytes(lzma.compress(CONTENT))
    assert (obtain(declare(server)) / "words.txt").read_bytes() == CONTENT
    assert not server.requests


@pytest.mark.parametrize("damaged", [lzma.compress(CONTENT)[:-30], lzma.compress(b"other"), None])
def test_a_faulty_mirror_is_reported_and_passed_over(server, mirrored, caplog, damaged):
    if damaged:
        mirrored.write_bytes(damaged)
    server.files["words.txt"] = CONTENT
    assert (obtain(declare(server)) / "words.txt").read_bytes() == CONTENT
    assert str(mirrored) in caplog.text


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("truncated", "cut short"),
        ("dropped", "closed connection"),
        ("corrupt", "SHA-256"),
        ("busy", "503"),
        ("stalled", "timed out"),
        (Throttle(None), "429"),
        (Throttle("soon"), "429"),
    ],
)
def test_a_lasting_fault_leaves_nothing_behind(server, empty_cache, monkeypatch, fault, reason):
    if fault == "stalled":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    server.files["words.txt"], server.faults = CONTENT, [fault] * 3
    with pytest.raises(ResourceError, match=reason):
        obtain(declare(server))
    assert stored(empty_cache) == []


@pytest.mark.parametrize(
    "faults", [["busy", "truncated"], ["moved", "dropped", "moved", "corrupt"]]
)
def test_passing_faults_are_retried(server, faults):
    server.files["words.txt"], server.faults = CONTENT, faults
    assert (obtain(declare(server)) / "words.txt").read_bytes() == CONTENT
    assert server.waits == [1, 4]


def test_a_redirected_archive_is_known_by_its_declared_name(server):
    server.files["a.zip"], server.faults = zipped({"inner": CONTENT}), ["moved"]
    assert (obtain(declare(server, "a.zip", "inner")) / "words.txt").read_bytes() == CONTENT
    assert server.requests["a.zip"] == 2


def test_endless_redirects_are_an_error(server):
    server.files["words.txt"], server.faults = CONTENT, ["moved"] * 100
    with pytest.raises(DownloadError, match="redirects"):
        obtain(declare(server))


@pytest.mark.parametrize("status", [403, 429, 503])
def test_waits_are_honoured_and_shown_and_use_up_no_attempt(server, caplog, status):
    caplog.set_level("INFO", "sts")
    server.files["words.txt"] = CONTENT
    server.faults = [*[Throttle(45, status)] * 4, "busy", "busy"]
    assert (obtain(declare(server)) / "words.txt").read_bytes() == CONTENT
    assert server.waits == [45, 45, 45, 45, 1, 4]
    assert caplog.text.count("again in 45 s") == 4


def test_a_wait_may_be_given_as_a_date(server):
    server.files["words.txt"] = CONTENT
    server.faults = [Throttle(formatdate(time.time() + 500, usegmt=True))]
    obtain(declare(server))
    assert 100 < server.waits[0] <= 500


@pytest.mark.parametrize(("seconds", "waits"), [(3600, 0), (2, download.MOST_WAITS)])
def test_waiting_has_an_end(server, seconds, waits):
    server.files["words.txt"], server.faults = CONTENT, [Throttle(seconds)] * 20
    with pytest.raises(DownloadError, match=f"asked to wait {seconds:,} s"):
        obtain(declare(server))
    assert server.waits == [seconds] * waits


def test_the_next_try_asks_only_for_the_files_that_are_missing(server, empty_cache):
    (first,) = declare(server).files
    second = replace(first, name="more/words.txt", upstream=Source(f"{server.url}/more.txt"))
    resource = replace(declare(server), files=(first, second))
    server.files["words.txt"] = CONTENT
    with pytest.raises(DownloadError, match="kept for the next try"):
        obtain(resource)
    server.files = {"more.txt": CONTENT}
    assert (obtain(resource) / "more/words.txt").read_bytes() == CONTENT
    assert sorted(stored(empty_cache)) == [".manifest.json", "words.txt", "words.txt"]


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_only_the_first_use_is_announced(server, mirrored, caplog, is_mirrored):
    caplog.set_level("INFO", "sts")
    if is_mirrored:
        mirrored.write_bytes(lzma.compress(CONTENT))
    server.files["words.txt"], resource = CONTENT, replace(declare(server), megabytes=7)
    obtain(resource)
    assert "words (7 MB)" in caplog.messages[-1]
    assert "happens once" in caplog.messages[-1]
    caplog.clear()
    obtain(resource)
    assert not caplog.messages


def test_a_missing_file_is_asked_for_once_and_the_error_says_what_to_do(server, empty_cache):
    advice = r"(?s)Cannot get words.*404.*STS_MIRROR.*resources/words.txt.xz.*sts fetch words"
    with pytest.raises(ResourceError, match=advice):
        obtain(declare(server))
    assert server.requests.total() == 1
    assert stored(empty_cache) == []


@pytest.mark.parametrize(
    ("body", "reason"), [(zipped({"other": CONTENT}), "lacks words.txt"), (b"<html>", "damaged")]
)
def test_a_wrong_archive_is_refused(server, body, reason):
    server.files["a.zip"] = body
    with pytest.raises(ResourceError, match=reason):
        obtain(declare(server, "a.zip", "words.txt"))


def test_listing_and_checksums_fetch_nothing(empty_cache):
    listed = list_resources()
    assert len({checksum(entry.name) for entry in listed}) == 6
    assert not any(entry.cached for entry in listed)
    assert not empty_cache.exists()
    with pytest.raises(ResourceError, match="Choose from: wordnet"):
        fetch("wordnett")


@pytest.mark.real
@needs_mirror
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("wordnet", "data.noun"),
        ("wordnet_ic", "ic-bnc.dat"),
        ("spacy", "ner/model"),
        ("roget", "10681-body.txt"),
        ("ppdb", ""),
        ("wikipedia", ""),
    ],
)
def test_the_mirror_matches_the_pinned_checksums(name, file):
    assert (fetch(name) / file).is_file()

# ruff: noqa: F401, F811 (fixtures are imported by name)
import io
import json
import lzma
from dataclasses import replace
from functools import partial

import pytest

from sts.errors import ResourceError
from sts.fetch import download
from sts.fetch.lookup import checksum, fetch, list_resources, obtain
from sts.fetch.wikipedia import articles, build_corpus
from tests.fetch.declared import CONTENT, declare, sha256, stored, zipped
from tests.fetch.loopback import needs_mirror, only_loopback, server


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
    [("truncated", "cut short"), ("corrupt", "SHA-256"), ("busy", "503"), ("stalled", "timed out")],
)
def test_a_lasting_fault_leaves_nothing_behind(server, empty_cache, monkeypatch, fault, reason):
    if fault == "stalled":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    server.files["words.txt"], server.faults = CONTENT, [fault] * 3
    with pytest.raises(ResourceError, match=reason):
        obtain(declare(server))
    assert stored(empty_cache) == []


def test_passing_faults_are_retried(server):
    server.files["words.txt"], server.faults = CONTENT, ["busy", "truncated"]
    assert (obtain(declare(server)) / "words.txt").read_bytes() == CONTENT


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


def document(number, title, *paragraphs):
    opening = (
        f'<doc id="{number}" url="http://en.wikipedia.org/wiki?curid={number}" title="{title}">'
    )
    return "\n".join([opening, title, "", *paragraphs, "", "</doc>", ""])


def words(count):
    return " ".join(["word"] * count)


def test_articles_are_dropped_under_100_words_and_cut_at_1000():
    source = (
        document(1, "Stub", words(99))
        + document(2, '"Salt" & pepper', f" {words(98)} ", "", "Café\u2028culture.")
        + document(3, "Long", words(999), "Reached.", "Beyond.")
    )
    assert list(articles(io.StringIO(source))) == [
        {"id": 2, "title": '"Salt" & pepper', "text": f"{words(98)}\nCafé\u2028culture."},
        {"id": 3, "title": "Long", "text": f"{words(999)}\nReached."},
    ]


def test_the_corpus_is_assembled_from_verified_parts(server, empty_cache):
    server.files = {f"AA/wiki_0{n}": document(n, "Zürich", words(100)).encode() for n in range(3)}
    parts = {path: sha256(content) for path, content in server.files.items()}
    corpus = replace(declare(server), assemble=partial(build_corpus, server.url, parts, "corpus"))

    server.faults = [None, None, *["corrupt"] * 3]
    with pytest.raises(ResourceError, match=r"wiki_02.*SHA-256"):
        obtain(corpus)
    assert stored(empty_cache) == []

    lines = (obtain(corpus) / "corpus").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["id"] for line in lines] == [0, 1, 2]
    assert sorted(stored(empty_cache)) == [".manifest.json", "corpus"]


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

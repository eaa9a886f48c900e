import bz2
import gzip
import os

import pytest

from sts.corpora.readers import corpus_checksums, read_documents
from sts.errors import ConfigError, DataError, ResourceError

DUMP = (
    b"<mediawiki><page><title>Rain</title><revision><text>falls</text></revision></page>"
    b"<page><title>Snow</title><revision><text>melts</text></revision></page></mediawiki>"
)
LINES = "Rain falls\r\n\r\nSnow melts\r\n"
RECORDS = b'{"title": "Rain", "text": "falls"}\n\n{"text": "Snow melts"}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", LINES.encode()),
        ("marked.txt", LINES.encode("utf-8-sig")),
        ("wide.txt", LINES.encode("utf-16")),
        ("lines.txt.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("records.jsonl", RECORDS),
        ("dump.xml", DUMP),
        ("dump.XML.gz", gzip.compress(DUMP, mtime=0)),
        ("pages-articles1.xml-p1p41242.bz2", bz2.compress(DUMP[:50]) + bz2.compress(DUMP[50:])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_same_documents(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    documents = [document.split() for document in read_documents(str(tmp_path / name))]
    assert documents == [["Rain", "falls"], ["Snow", "melts"]]


def test_a_folder_gives_a_document_a_file_and_says_what_it_skips(tmp_path, caplog):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.txt").write_text("one\ntwo")
    (tmp_path / "deep" / "b.md").write_text("three")
    (tmp_path / ".hidden.txt").write_text("four")
    (tmp_path / "c.png").write_bytes(b"\x89PNG")
    assert list(read_documents(str(tmp_path))) == ["one\ntwo", "three"]
    assert "Skipping 1 files" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", "line 2: not UTF-8"),
        ("a.jsonl", b'{"text": "a"}\n{"text"\n', "line 2: not one JSON object"),
        ("a.jsonl", b'{"body": "a"}\n', 'line 1: .*"text"'),
        ("a.xml", DUMP[:-20], "line 1"),
        ("a.xml", b"", "no element"),
        ("a.xml", b"<html/>", "not <mediawiki>"),
        ("a.xml.bz2", bz2.compress(DUMP)[:-10], "ended before"),
        ("a.xml.gz", DUMP, "Not a gzipped file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        list(read_documents(str(tmp_path / name)))


def test_an_unknown_corpus_is_refused_with_the_choices():
    with pytest.raises(ResourceError, match="wikipedia, wordnet"):
        corpus_checksums("wikipedai")


@pytest.mark.parametrize("corpus", [None, "", 3, [], ["wordnet", None]])
def test_a_corpus_must_be_names(corpus):
    with pytest.raises(ConfigError, match="corpus must be"):
        corpus_checksums(corpus)


def test_built_in_checksums_fetch_nothing(empty_cache):
    assert list(corpus_checksums(["wikipedia", "wordnet"])) == ["wikipedia", "wordnet"]
    assert not empty_cache.exists()


def test_a_checksum_follows_the_content_and_is_remembered_by_size_and_time(tmp_path):
    def checksum_of(name, text, time):
        path = tmp_path / name
        path.write_text(text)
        os.utime(path, (time, time))
        return corpus_checksums(str(path))[str(path)]

    first = checksum_of("a.txt", "rain", 1)
    assert checksum_of("copy.txt", "rain", 2) == first
    assert checksum_of("a.jsonl", "rain", 1) != first
    assert checksum_of("a.txt", "snow", 1) == first
    assert checksum_of("a.txt", "snow", 2) != first

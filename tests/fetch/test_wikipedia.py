# ruff: noqa: F401, F811 (fixtures are imported by name)
import io
from dataclasses import replace

import pytest

from sts.errors import DownloadError
from sts.fetch.declarations import RESOURCES
from sts.fetch.lookup import obtain
from sts.fetch.resource import Source
from sts.fetch.wikipedia import articles
from tests.fetch.declared import sha256, stored
from tests.fetch.loopback import Throttle, only_loopback, server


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
        + document(2, "&quot;Salt&quot; &amp; pepper", f" {words(98)} ", "", "Café\u2028culture.")
        + document(3, "Long", words(999), "Reached.", "Beyond.")
    )
    assert list(articles(io.StringIO(source))) == [
        {"id": 2, "title": '"Salt" & pepper', "text": f"{words(98)}\nCafé\u2028culture."},
        {"id": 3, "title": "Long", "text": f"{words(999)}\nReached."},
    ]


CORPUS = "".join(
    f'{{"id": {number}, "title": "Zürich & Bern", "text": "{words(100)}"}}\n' for number in range(6)
).encode()


@pytest.fixture
def wikipedia(server):
    """The declared corpus, with six small parts on the server in place of its own."""
    declared = RESOURCES["wikipedia"]
    server.files = {
        part.name: document(number, "Zürich &amp; Bern", words(100)).encode()
        for number, part in enumerate(declared.parts[:6])
    }
    parts = tuple(
        replace(part, sha256=sha256(content), upstream=Source(f"{server.url}/{part.name}"))
        for part, content in zip(declared.parts, server.files.values(), strict=False)
    )
    whole = replace(declared.files[0], name="corpus", sha256=sha256(CORPUS))
    return replace(declared, files=(whole,), parts=parts)


def test_a_throttled_download_waits_and_goes_on(server, wikipedia, empty_cache):
    server.faults = [None, None, Throttle(60), None, "moved", None, Throttle(60), "dropped"]
    assert (obtain(wikipedia) / "corpus").read_bytes() == CORPUS
    assert server.waits == [60, 60, 1]
    assert sorted(stored(empty_cache)) == [".manifest.json", "corpus"]


def test_each_try_goes_on_from_the_verified_parts(server, wikipedia, empty_cache):
    for faults, kept in (([Throttle(3600)], 2), (["corrupt"] * 3, 4)):
        server.faults = [None, None, *faults]
        with pytest.raises(DownloadError, match=rf"(?s)kept for the next try.*wiki_0{kept}"):
            obtain(wikipedia)
        assert len(stored(empty_cache)) == kept
    next(empty_cache.rglob("wiki_01")).write_text("damaged since")
    server.requests.clear()
    assert (obtain(wikipedia) / "corpus").read_bytes() == CORPUS
    assert list(server.requests) == ["AA/wiki_01", "AA/wiki_04", "AA/wiki_05"]


def test_the_assembled_corpus_is_verified(wikipedia, empty_cache):
    whole = replace(wikipedia.files[0], sha256=sha256(b"another corpus"))
    with pytest.raises(DownloadError, match="SHA-256 of corpus"):
        obtain(replace(wikipedia, files=(whole,)))
    assert "corpus" not in stored(empty_cache)

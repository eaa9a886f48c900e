import gzip
import logging
import os

from sts import progress
from sts.corpora.index import load_term_index
from sts.corpora.readers import read_documents
from tests.corpora.small_corpus import topical_documents, write_corpus


def test_only_the_first_use_says_what_is_built(tmp_path, empty_cache, caplog):
    caplog.set_level(logging.INFO)
    corpus = write_corpus(tmp_path, topical_documents())
    load_term_index(corpus)
    assert f"Building the term index of {corpus} (1 MB). This happens once." in caplog.messages
    caplog.clear()
    (tmp_path / "corpus.txt").rename(tmp_path / "moved.txt")
    load_term_index(str(tmp_path / "moved.txt"))
    assert not caplog.messages


def test_progress_through_a_compressed_file_has_a_total(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    path = tmp_path / "corpus.txt.gz"
    path.write_bytes(gzip.compress(os.urandom(3_000_000).hex("\n", 500).encode(), 1))
    assert len(list(read_documents(str(path)))) == 6000
    assert [message.rpartition(": ")[2] for message in caplog.messages[:2]] == ["1 of 3", "2 of 3"]

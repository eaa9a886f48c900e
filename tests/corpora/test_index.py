from collections import Counter
from math import log

import pytest

from sts.corpora import index as term_index
from sts.corpora import tokens as token_stream
from sts.corpora import vocabulary
from sts.corpora.index import load_term_index
from sts.errors import DataError
from tests.corpora.small_corpus import stems_of, topical_documents, write_corpus

AWKWARD = [
    "Volcanoes don’t erupt - the U.S. team 's do n't !",
    "cafe\u0301 ﬁre 3.5 well-known 北京",
]


def postings(index, stem):
    (row,) = index.vocabulary.rows([stem])
    span = slice(*index.starts[row : row + 2])
    return dict(zip(index.documents[span].tolist(), index.counts[span].tolist(), strict=True))


@pytest.mark.parametrize("max_words", [None, 4])
@pytest.mark.parametrize("block", [7, 10**6])
def test_counts_are_those_of_a_query_whatever_the_block_size(
    tmp_path, empty_cache, monkeypatch, max_words, block
):
    monkeypatch.setattr(token_stream, "_TOKENS_PER_BLOCK", block)
    monkeypatch.setattr(token_stream, "_MOST_CACHED_RUNS", block)
    monkeypatch.setattr(term_index, "_CELLS_PER_PILE", block)
    monkeypatch.setattr(vocabulary, "_MOST_RECENT_STEMS", block)
    documents = topical_documents(30) + AWKWARD
    index = load_term_index(write_corpus(tmp_path, documents), max_words)
    counts = [Counter(stems_of(document)[:max_words]) for document in documents]
    stems = set().union(*counts)
    assert (index.document_count, len(index.vocabulary)) == (len(documents), len(stems))
    for stem in stems:
        assert postings(index, stem) == {n: c[stem] for n, c in enumerate(counts) if stem in c}


def test_idf_is_highest_for_unseen_stems(tmp_path):
    index = load_term_index(write_corpus(tmp_path, ["the rain", "the snow", "the rain"]))
    assert index.idf(["the", "rain", "snow", "zxqv"]) == pytest.approx(
        [log(4 / 3), log(2), log(4), log(4)]
    )
    assert index.idf([]).shape == (0,)


def test_corpora_are_joined_in_order(tmp_path):
    (tmp_path / "b.txt").write_text("snow\nrain rain")
    index = load_term_index([write_corpus(tmp_path, ["the rain"]), str(tmp_path / "b.txt")])
    assert [postings(index, stem) for stem in ("the", "rain")] == [{0: 1}, {0: 1, 2: 2}]


def test_an_edited_corpus_is_indexed_again(tmp_path):
    assert load_term_index(write_corpus(tmp_path, ["rain"])).document_count == 1
    assert load_term_index(write_corpus(tmp_path, ["rain", "snow"])).document_count == 2


def test_a_corpus_without_words_is_refused(tmp_path):
    with pytest.raises(DataError, match="no document with a word"):
        load_term_index(write_corpus(tmp_path, ["", "?!"]))


@pytest.mark.real
@pytest.mark.parametrize(("corpus", "documents"), [("wikipedia", 24_650), ("wordnet", 117_659)])
def test_built_in_corpora(corpus, documents):
    index = load_term_index(corpus)
    common, rare, unseen = index.idf(["the", "volcano", "zxqv"])
    assert index.document_count == documents
    assert common < rare < unseen

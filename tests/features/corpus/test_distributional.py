from collections import Counter

import numpy as np
import pytest

from sts.corpora import tokens as token_stream
from sts.corpora.index import load_term_index
from sts.corpora.pmi import load_cooccurrence, load_soc_pmi
from sts.corpora.word_vectors import load_word_vectors
from sts.errors import ConfigError, DataError
from sts.features.corpus.distributional import Pmi, SocPmi, WordVectors
from tests.corpora.small_corpus import content_stems_of, topical_documents, write_corpus

DOCUMENTS = [*topical_documents(), "lava unique song", "hermit", "hermit"]
TEXTS = [content_stems_of(text) for text in DOCUMENTS]
FREQUENCIES = Counter(stem for text in TEXTS for stem in text)
STEMS = [stem for stem, count in FREQUENCIES.items() if count > 1]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), DOCUMENTS)


def dense_counts(window):
    pairs = Counter(
        (first, second)
        for text in TEXTS
        for i, first in enumerate(text)
        for j, second in enumerate(text)
        if first != second and abs(i - j) <= window
    )
    return np.array([[pairs[first, second] for second in STEMS] for first in STEMS])


def positive_log(ratios):
    return np.log(np.maximum(np.nan_to_num(ratios), 1))


@pytest.mark.parametrize("window", [1, 5])
def test_windows_stay_within_a_document(corpus, empty_cache, monkeypatch, window):
    monkeypatch.setattr(token_stream, "_TOKENS_PER_BLOCK", 3)
    pairs = load_cooccurrence(corpus, window)
    rows = pairs.vocabulary.rows(STEMS)
    assert np.array_equal(pairs.counts.toarray()[np.ix_(rows, rows)], dense_counts(window))


def test_pmi_is_normalised(corpus):
    joint = dense_counts(5) / dense_counts(5).sum()
    with np.errstate(all="ignore"):
        expected = positive_log(joint / np.outer(joint.sum(0), joint.sum(0))) / -np.log(joint)
    pairs = load_cooccurrence(corpus, 5)
    rows = pairs.vocabulary.rows(STEMS)
    assert pairs.similarity(rows, rows[::-1]) == pytest.approx(expected[:, ::-1])


def test_soc_pmi_follows_the_published_formula(corpus):
    frequencies = np.array([FREQUENCIES[stem] for stem in STEMS])
    ratios = dense_counts(5) * FREQUENCIES.total() / np.outer(frequencies, frequencies)
    pmi = positive_log(ratios) / np.log(2)

    def beta_sum(word, other):
        beta = max(1, int(np.log(frequencies[word]) ** 2 * np.log2(len(FREQUENCIES)) / 12))
        ranked = sorted(np.flatnonzero(pmi[word]), key=lambda neighbour: -pmi[word, neighbour])
        return sum(pmi[other, neighbour] ** 3 for neighbour in ranked[:beta]) / beta

    words = range(len(STEMS))
    expected = np.array([[beta_sum(a, b) + beta_sum(b, a) for b in words] for a in words])
    measure = load_soc_pmi(corpus, window=5, delta=12.0, gamma=3.0)
    rows = measure.vocabulary.rows(STEMS)
    assert measure.scores(rows, rows) == pytest.approx(expected, rel=1e-4)
    assert measure.similarity(rows[:1], rows[:1]) == pytest.approx(1)


def test_only_the_second_order_relates_words_that_never_meet(tmp_path):
    corpus = write_corpus(tmp_path, ["car engine", "automobile engine", "cat fur"] * 3)
    pairs = [("car", "automobile"), ("car", "cat")]
    assert Pmi(corpus).transform(pairs)[:, 0] == pytest.approx([0, 0])
    assert SocPmi(corpus).transform(pairs)[:, 0] == pytest.approx([1, 0])


def test_word_vectors_equal_an_exact_svd_of_smoothed_pmi(corpus):
    counts = dense_counts(2)
    contexts = counts.sum(0) ** 0.75
    with np.errstate(all="ignore"):
        pmi = positive_log(counts / np.outer(counts.sum(1), contexts / contexts.sum()))
    left, values, _ = np.linalg.svd(pmi)
    expected = (left * np.sqrt(values))[:-1]  # The last stem has no neighbours.
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    vectors = load_word_vectors(corpus).lookup([*STEMS, "zxqv"])
    assert vectors[:-2] @ vectors[:-2].T == pytest.approx(expected @ expected.T, abs=1e-4)
    assert not vectors[-2:].any()


@pytest.mark.parametrize("kind", [Pmi, SocPmi, WordVectors])
def test_unknown_words_match_only_themselves_and_weigh_by_idf(corpus, kind):
    lava, unknown = load_term_index(corpus).idf(["lava", "zxqv"])
    pairs = [("zxqv lava", "the zxqv"), ("zxqv", "blorft lava"), ("zxqv", "blorft")]
    expected = [(unknown / (unknown + lava) + 1) / 2, 0, 0]
    assert kind(corpus).transform(pairs)[:, -1] == pytest.approx(expected)


def test_the_centroid_gives_an_unknown_word_a_dimension(corpus):
    lava, unknown = load_term_index(corpus).idf(["lava", "zxqv"])
    value = WordVectors(corpus).transform([("zxqv lava", "zxqv")])[0, 0]
    assert value == pytest.approx(unknown / np.hypot(unknown, lava))


def test_word_vectors_need_neighbours(tmp_path):
    with pytest.raises(DataError, match="side by side"):
        load_word_vectors(write_corpus(tmp_path, ["rain", "snow"] * 2))


@pytest.mark.parametrize("kind", [Pmi, SocPmi, WordVectors])
def test_a_bad_window_is_named(corpus, kind):
    with pytest.raises(ConfigError, match="window"):
        kind(corpus, window=0).prepare()

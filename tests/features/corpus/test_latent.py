from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from sts.corpora.plsa import em_step
from sts.corpora.wtmf import WtmfSettings, best_factors
from sts.errors import ConfigError, DataError
from sts.features.corpus.latent import Lsa, Plsa, Wtmf
from tests.corpora.small_corpus import content_stems_of, topical_documents, write_corpus

DOCUMENTS = [text for text in topical_documents() if content_stems_of(text)]
COUNTS = [Counter(content_stems_of(text)) for text in DOCUMENTS]
STEMS = sorted(set().union(*COUNTS))
MATRIX = np.array([[counts[stem] for stem in STEMS] for counts in COUNTS], dtype=float)
IDF = np.log((len(MATRIX) + 1) / (MATRIX > 0).sum(axis=0))
PAIR = ("Lava, lava and ash near the hospital", "A doctor sings of the volcano")
SMALL = [(Wtmf, {"dimensions": 3}), (Lsa, {"dimensions": 3}), (Plsa, {"topics": 3})]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), DOCUMENTS)


def counts_of(text):
    return np.array([content_stems_of(text).count(stem) for stem in STEMS], dtype=float)


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def stored_vectors(group):
    space = group.space()
    return space.vectors[space.vocabulary.rows(STEMS)].astype(float)


def dense_factors(matrix, fixed, missing_weight, regularisation):
    ridge = regularisation * np.eye(fixed.shape[1])
    weighted = [fixed.T * np.where(row > 0, 1, missing_weight) for row in matrix]
    return np.array(
        [np.linalg.solve(w @ fixed + ridge, w @ x) for w, x in zip(weighted, matrix, strict=True)]
    )


def test_wtmf_updates_equal_dense_least_squares():
    generator = np.random.default_rng(0)
    # From empty rows to ones with more cells than there are dimensions.
    matrix = np.tril(generator.random((40, 25)), k=-3) * generator.integers(2, size=(40, 25))
    fixed = generator.normal(size=(25, 6))
    settings = WtmfSettings(dimensions=6, missing_weight=0.05, regularisation=0.7)
    assert best_factors(csr_array(matrix), fixed, settings) == pytest.approx(
        dense_factors(matrix, fixed, 0.05, 0.7)
    )


def test_wtmf_trains_to_a_fixed_point_and_folds_in_by_the_published_formula(corpus):
    group = Wtmf(corpus, dimensions=3, regularisation=5, iterations=200)
    words = stored_vectors(group)
    documents = dense_factors(MATRIX * IDF, words, 0.01, 5)
    assert dense_factors((MATRIX * IDF).T, documents, 0.01, 5) == pytest.approx(words, abs=0.01)
    folded = dense_factors(np.array([counts_of(text) * IDF for text in PAIR]), words, 0.01, 5)
    assert group.transform([PAIR])[0, 0] == pytest.approx(cosine(*folded), abs=1e-5)


def test_wtmf_does_not_collapse_on_a_small_corpus(corpus, empty_cache, caplog):
    words = stored_vectors(Wtmf(corpus, dimensions=10, regularisation=1000))
    assert np.linalg.matrix_rank(words, tol=0.1) == 10
    assert "too small for a WTMF regularisation of 1000" in caplog.text


def test_word_vectors_are_unit_rows_and_zeros_when_unknown(corpus):
    vectors = Wtmf(corpus, dimensions=3).space().lookup(["lava", "zxqv"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0])


def test_lsa_equals_an_exact_svd(corpus):
    def tf_idf(counts):
        return (counts > 0) * (1 + np.log(np.maximum(counts, 1))) * IDF

    matrix = tf_idf(MATRIX)
    basis = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))[2][:3]
    expected = cosine(*(basis @ tf_idf(counts_of(text)) for text in PAIR))
    assert Lsa(corpus, dimensions=3).transform([PAIR])[0, 0] == pytest.approx(expected, abs=1e-3)


def test_plsa_steps_equal_dense_em_and_raise_the_likelihood():
    generator = np.random.default_rng(0)
    mixtures = generator.dirichlet(np.ones(4), len(MATRIX)).astype(np.float32)
    chances = generator.dirichlet(np.ones(len(STEMS)), 4).T.astype(np.float32, order="C")
    for _ in range(5):
        before = (MATRIX * np.log(mixtures @ chances.T)).sum()
        posterior = mixtures[:, None, :] * chances[None, :, :]
        shares = MATRIX[..., None] * posterior / posterior.sum(axis=2, keepdims=True)
        mixtures, chances = em_step(csr_array(MATRIX, dtype=np.float32), mixtures, chances)
        assert mixtures == pytest.approx(shares.sum(axis=1) / MATRIX.sum(axis=1)[:, None], abs=1e-5)
        assert chances == pytest.approx(shares.sum(axis=0) / shares.sum(axis=(0, 1)), abs=1e-5)
        assert (MATRIX * np.log(mixtures @ chances.T)).sum() > before


def test_plsa_folds_a_text_into_the_topics_of_its_words(corpus):
    mixture = Plsa(corpus, topics=3).space().embed(["lava", "guitar", "zxqv"], np.array([3, 1, 9]))
    assert sorted(mixture) == pytest.approx([0, 0.25, 0.75], abs=0.01)


@pytest.mark.parametrize(("kind", "settings"), SMALL)
def test_texts_of_one_topic_are_close_without_a_shared_word(corpus, kind, settings):
    pairs = [("lava ash", "volcano crater"), ("lava ash", "nurse ward"), ("lava", "zxqv the")]
    related, unrelated, unknown = kind(corpus, **settings).transform(pairs)[:, 0]
    assert related > 0.9
    assert unrelated < 0.3
    assert unknown == 0


@pytest.mark.parametrize(("kind", "settings"), SMALL)
def test_training_is_seeded(corpus, tmp_path, monkeypatch, kind, settings):
    first = stored_vectors(kind(corpus, **settings))
    monkeypatch.setenv("STS_CACHE", str(tmp_path))
    assert np.array_equal(stored_vectors(kind(corpus, **settings)), first)


@pytest.mark.parametrize("kind", [Wtmf, Lsa, Plsa])
def test_more_dimensions_than_words_and_a_document_of_stop_words(tmp_path, kind):
    corpus = write_corpus(tmp_path, [*DOCUMENTS, "of the"])
    assert 0 < kind(corpus).transform([("lava song", "lava nurse")])[0, 0] < 1


def test_a_corpus_without_recurring_words_is_refused(tmp_path):
    with pytest.raises(DataError, match="too small"):
        Lsa(write_corpus(tmp_path, ["the rain", "the snow"])).prepare()


@pytest.mark.parametrize(
    ("kind", "setting"), [(Wtmf, "regularisation"), (Lsa, "dimensions"), (Plsa, "max_words")]
)
def test_bad_settings_are_named(corpus, kind, setting):
    with pytest.raises(ConfigError, match=setting):
        kind(corpus, **{setting: 0}).prepare()

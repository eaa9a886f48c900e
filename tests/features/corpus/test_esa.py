from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone

from sts.corpora import esa as concepts
from sts.errors import ConfigError
from sts.features.corpus.esa import DictionaryEsa, Esa
from sts.features.corpus.tfidf import TfIdf
from tests.corpora.small_corpus import content_stems_of, stems_of, topical_documents, write_corpus

DOCUMENTS = [*topical_documents(), "quartz and feldspar", "quartz mica"]
PAIRS = [
    ("The volcano erupts ash, ash and smoke", "Hot lava of the crater"),
    ("a zxqv guitar", "the zxqv doctor sings a blorft song"),
    ("feldspar", "mica quartz"),
    ("quartz", "mica"),
]
SCALES = {"raw": float, "log": lambda count: 1 + np.log(count), "binary": lambda count: 1.0}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), DOCUMENTS)


def dense_esa(group, pair):
    counts = [Counter(stems_of(text)[: group.max_words]) for text in DOCUMENTS]
    stems, scale = sorted(set().union(*counts)), SCALES[group.tf]
    matrix = np.array([[scale(c[stem]) if stem in c else 0 for c in counts] for stem in stems])
    frequencies = (matrix > 0).sum(axis=1)
    idf = np.log((len(counts) + 1) / frequencies)
    matrix *= idf[:, None]
    if group.unit_documents:
        matrix /= np.linalg.norm(matrix, axis=0)
    if group.concepts_per_word:
        for row in matrix:
            row[np.argsort(-row, kind="stable")[group.concepts_per_word :]] = 0
    if group.unit_word_vectors:
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    rare_length = np.linalg.norm(matrix[frequencies == frequencies.min()], axis=1).mean()
    vectors = [Counter(), Counter()]
    for vector, text in zip(vectors, pair, strict=True):
        words = stems_of(text) if group.keep_stop_words else content_stems_of(text)
        for stem, count in Counter(words).items():
            if stem in stems:
                row = stems.index(stem)
                weight = scale(count) * idf[row] ** group.idf_power
                vector.update(dict(enumerate(weight * matrix[row])))
            elif group.keep_unknown_words:
                weight = scale(count) * np.log(len(counts) + 1) ** group.idf_power
                vector[stem] = weight * rare_length
    first, second = (np.array([v[key] for key in vectors[0] | vectors[1]]) for v in vectors)
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_words": 4, "tf": "binary"},
        {"unit_documents": True, "unit_word_vectors": False},
        {"keep_unknown_words": False},
        {"concepts_per_word": 10, "tf": "raw", "idf_power": 1, "keep_stop_words": False},
    ],
    ids=str,
)
def test_esa_equals_a_dense_computation(corpus, monkeypatch, empty_cache, settings):
    monkeypatch.setattr(concepts, "_CELLS_PER_BLOCK", 100)
    group = Esa(corpus, **settings)
    expected = [dense_esa(group, pair) for pair in PAIRS]
    assert group.transform(PAIRS)[:, 0] == pytest.approx(expected, abs=1e-6)


def test_index_and_queries_share_their_stems(corpus):
    group = Esa(corpus, keep_unknown_words=False)
    pairs = [("volcanoes", "volcano"), ("zxqv blorft", "volcano"), ("zxqv", "Zxqv")]
    assert group.transform(pairs)[:, 0] == pytest.approx([1, 0, 0])


def test_a_shared_unknown_word_counts(corpus):
    shared, different = Esa(corpus).transform([("zxqv lava", "zxqv song"), ("zxqv lava", "a song")])
    assert shared > 0.5 > different


def test_the_dictionary_variant_differs_in_column_and_corpus():
    group = clone(DictionaryEsa(concepts_per_word=10))
    assert group.columns() == ("esa_dictionary",)
    assert list(group.resources()) == ["wordnet"]
    assert group.concepts_per_word == 10


@pytest.mark.parametrize(
    ("setting", "value"),
    [("concepts_per_word", 0), ("max_words", "all"), ("tf", "sqrt"), ("unit_documents", "no")],
)
def test_bad_settings_are_named(corpus, setting, value):
    with pytest.raises(ConfigError, match=f"esa.{setting}"):
        Esa(corpus, **{setting: value}).prepare()


def test_tfidf_by_hand(tmp_path):
    corpus = write_corpus(tmp_path, ["the rain", "the snow", "the rain"])
    the, rain, rare = np.log([4 / 3, 2, 4])
    first, second = np.array([the, 2 * rain, 0, rare]), np.array([the, rain, rare, 0])
    expected = first @ second / np.linalg.norm(first) / np.linalg.norm(second)
    pair = ("The rain rains zxqv", "the rain, snow")
    assert TfIdf(corpus, tf="raw").transform([pair])[0, 0] == pytest.approx(expected)


@pytest.mark.real
@pytest.mark.parametrize("group", [Esa(), DictionaryEsa()], ids=["wikipedia", "wordnet"])
def test_related_words_score_higher(group):
    related, unrelated = group.transform([("volcano", "lava"), ("volcano", "violin")])[:, 0]
    assert related > 0.05 > unrelated

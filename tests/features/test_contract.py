"""What every feature group promises, checked for each one that has a config file."""

import importlib.util
import itertools
import os

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.base import clone

from sts import on_endpoint
from sts.config.objects import build_features, build_group
from sts.config.search_path import group_settings
from sts.data.loading import load_sets
from sts.features import SimilarityGroup
from sts.features.group import group_resources
from sts.features.served.group import ServedGroup
from sts.features.surface.overlap import TokenCosine
from tests.endpoints.mock import MockEndpoint
from tests.features.random_texts import pairs
from tests.properties import seeded

SETTINGS = group_settings()
CLASSES = {name: settings for name, settings in SETTINGS.items() if "members" not in settings}
# Trained on a few hundred sentences here, since their default corpora take minutes.
CORPUS_SETTINGS = dict.fromkeys(["wtmf", "lsa", "plsa", "pmi", "soc_pmi", "word_vectors"], "corpus")
CORPUS_SETTINGS["alignment"] = "vector_corpus"
SMALL_MODELS = {
    "embedding_mpnet": "sentence-transformers/all-MiniLM-L6-v2",
    "soft_alignment_mpnet": "sentence-transformers/all-MiniLM-L6-v2",
    "cross_encoder": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "tuned": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
NEEDS_TORCH = {*SMALL_MODELS, "entailment", "entailment_probe"}

AWKWARD = [
    ("Поезд опоздал на час", "Поезд опоздал на час"),
    ("Поезд опоздал на час", "Мы купили свежий хлеб"),
    ("?!", "?!"),
    ("?!", "+++"),
    ("x", "x"),
    ("", "rain"),
    ("", ""),
    (" \t", "the"),
    ("a sofa", "a couch"),
    ("the arrival", "they arrive"),
    ("a tiny room", "a minuscule room"),
    ("an axolotl", "a newt"),
    ("entity", "an entity"),
    ("he paints and repairs boats", "he paint and repair boats"),
    ("volcanoes", "volcano"),
    ("zxqv blorft", "The dog sleeps."),
    ("The tenant sued the owner.", "The owner sued the tenant."),
    ("3 people were hurt in 0 days.", "Three people were not hurt, 0.0 died."),
    ("我们明天去北京 🙂", "他们昨天去了上海"),
    ("٣ ² ½ \x00 \ud800 İß", "1e999 " + "9" * 400),
]
LONG = (" ".join(["The old ferry crosses the wide river twice a day."] * 20), "A boat sails. " * 60)


def tolerance(group):
    """A network's sums in single precision depend a little on how the batch is padded."""
    return 1e-4 if group.uses_threads else 1e-6


def needs(name):
    marks = []
    if set(group_resources(build_group(name, CLASSES[name]))) - {"wordfreq"}:
        marks.append(pytest.mark.real)
    if name in NEEDS_TORCH and not os.environ.get("CI") and not importlib.util.find_spec("torch"):
        marks.append(pytest.mark.skip(reason="needs the torch extra"))
    return pytest.param(name, marks=marks)


@pytest.fixture(scope="module")
def small_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "documents.txt"
    sample = [pair for each in load_sets(["sample", "sample-train"]) for pair in each.pairs]
    path.write_text("\n".join(map(" ".join, sample)), encoding="utf-8")
    return str(path)


@pytest.fixture(scope="module")
def endpoint():
    with MockEndpoint() as server, on_endpoint(server.url):
        yield


@pytest.fixture(scope="module", params=[needs(name) for name in CLASSES])
def group(request, small_corpus, endpoint):
    name = request.param
    built = build_group(name, CLASSES[name])
    if isinstance(built, ServedGroup):
        built.set_params(model="mock")
    if name in CORPUS_SETTINGS:
        built.set_params(**{CORPUS_SETTINGS[name]: small_corpus})
    if name in SMALL_MODELS:
        built.set_params(model=SMALL_MODELS[name], revision=None)
    (training,) = load_sets(["sample-train/captions"])
    return clone(built).fit(training.pairs[:20], training.gold[:20])


@seeded(0.05)
@given(batch=st.lists(pairs, min_size=3, max_size=6))
@example(batch=AWKWARD)
def test_values_are_finite_in_range_symmetric_and_independent_of_the_batch(group, batch):
    values = group.transform(batch)
    assert values.shape == (len(batch), len(group.columns()))
    assert np.isfinite(values).all()
    swapped = group.transform([pair[::-1] for pair in reversed(batch)])[::-1]
    np.testing.assert_allclose(swapped, values, atol=tolerance(group))
    alone = np.vstack([group.transform([pair]) for pair in batch[::2]])
    np.testing.assert_allclose(alone, values[::2], atol=tolerance(group))
    if isinstance(group, SimilarityGroup | TokenCosine):
        assert ((values >= 0) & (values <= 1)).all()
        assert (group.transform([(text, text) for text, _ in batch]) == 1).all()
        assert not group.transform([(text + "x", "") for text, _ in batch]).any()


def test_long_texts_are_no_trouble(group):
    assert np.isfinite(group.transform([LONG])).all()


def test_typography_does_not_count(group):
    plain = ('The café\'s sign says "open".', "The café's sign isn't closed.")
    typed = ("  The cafe\u0301’s sign says “open”.\n", "The café's\u00a0sign isn’t closed. ")
    first, second = group.transform([plain, typed])
    assert np.allclose(first, second, atol=1e-4) != group.reads_raw_text


def test_other_scripts_are_not_lost(group):
    values = group.transform(AWKWARD[:2])
    assert not np.allclose(values[0], values[1]) or type(group).__name__ in ("Length", "Roles")


def test_column_names_are_distinct_across_groups():
    columns = [build_group(name, settings).columns() for name, settings in CLASSES.items()]
    every = list(itertools.chain(*columns))
    assert len(set(every)) == len(every)


@pytest.mark.parametrize("name", sorted(SETTINGS.keys() - CLASSES.keys()))
def test_a_layer_is_a_group_of_its_own(name):
    features = build_features({"groups": [name, "baseline"], "drop": []}, SETTINGS)
    assert set(features.column_groups) == {name, "baseline"}
    assert features.without([name]).columns == ["token_cosine"]

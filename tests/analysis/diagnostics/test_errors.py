from dataclasses import replace

import numpy as np
import pytest

from sts.analysis.diagnostics.errors import (
    error_analyses,
    error_analysis,
    error_models,
    is_error,
    tag_pair,
)
from sts.config import load_spec
from sts.data.pairs import Scale
from sts.errors import ConfigError
from sts.runner import run

ROUGE = ["features.groups=[rouge]", "workers=1"]


@pytest.fixture(scope="module")
def spec():
    return load_spec([*ROUGE, "learner=linear"])


@pytest.mark.parametrize(
    ("gold", "prediction", "expected"),
    [(2, 3, True), (3, 2, True), (0, 5, True), (0, 2.9, False), (2.1, 5, False), (3, 5, False)],
)
def test_an_error_crosses_the_whole_band(gold, prediction, expected):
    assert is_error(np.array([gold]), np.array([prediction])).tolist() == [expected]


def test_the_thesis_has_its_fifteen_models():
    models = error_models(load_spec(["features=thesis"]).features)
    assert [len(columns) for columns in models.values()] == [*[1] * 11, 4, 3, 3, 11]
    assert list(models)[11:] == ["string*", "ROUGE*", "KB*", "all features"]


@pytest.mark.parametrize(
    ("groups", "sizes"),
    [("baseline", [1]), ("rouge", [1, 1, 1, 1, 4]), ("lemma,rouge", [1, 1, 1, 1, 1, 4, 5])],
)
def test_other_features_have_no_model_twice(groups, sizes):
    models = error_models(load_spec([f"features.groups=[{groups}]"]).features)
    assert [len(columns) for columns in models.values()] == sizes


def test_many_features_are_taken_by_group():
    features = load_spec(["features.groups=[string,rouge,char_ngrams]"]).features
    assert list(error_models(features)) == ["string*", "rouge*", "char_ngrams*", "all features"]


def test_errors_are_counted_on_out_of_fold_predictions(spec):
    found = error_analysis(spec, threshold=2)
    alone = run(replace(spec, features=spec.features.only(["rouge_1"]), evaluate="cv")).out_of_fold
    gold, said = alone["gold"], alone["prediction"]
    expected = ((gold <= 2) & (said >= 3)) | ((gold >= 3) & (said <= 2))
    assert expected.any()
    assert found.wrong["rouge_1"].tolist() == expected.tolist()
    assert sorted(found.cases.index) == np.flatnonzero(found.wrong.sum(axis=1) >= 2).tolist()
    assert found.cases["errors"].is_monotonic_decreasing


def test_the_band_follows_the_scale(spec):
    train = tuple(replace(s, gold=s.gold * 20 + 1, scale=Scale(1, 101)) for s in spec.train)
    assert error_analysis(replace(spec, train=train, test=())).wrong.equals(
        error_analysis(spec).wrong
    )


def test_under_per_set_each_pair_counts_once_with_its_own_sets_model(spec):
    per_set = replace(spec, protocol="per_set", test=spec.test[:1])
    pairs = error_analysis(per_set).pairs
    own = error_analysis(replace(spec, train=spec.train[:1])).pairs
    assert len(pairs) == sum(map(len, spec.train))
    assert pairs["prediction"][: len(own)].tolist() == pytest.approx(own["prediction"].tolist())


def test_learners_made_of_one_svr_share_an_analysis(spec):
    specs = [
        load_spec([*ROUGE, f"learner={name}", f"name={name}"]) for name in ("standard", "two_phase")
    ]
    assert [each.name for each in error_analyses([*specs, spec])] == [
        "standard, two_phase",
        spec.name,
    ]


@pytest.mark.parametrize("threshold", [0, 6])
def test_an_impossible_threshold_is_refused(spec, threshold):
    with pytest.raises(ConfigError, match="from 1 to 5"):
        error_analysis(spec, threshold)


@pytest.mark.parametrize(
    ("first", "second", "tags"),
    [
        ("3 people were hurt.", "30 people were hurt.", ("number",)),
        ("3 people were hurt.", "Three people were hurt.", ()),
        ("She met Maria.", "She met Elena.", ("named entity",)),
        ("She likes Paris.", "Paris pleases her.", ()),
        ('"It is over," he said.', '"We go on," he said.', ("quotation",)),
        ("He throws knives at a tree.", "He throws knives.", ("prepositional phrase",)),
        ("He walks to the shop.", "He walks.", ("prepositional phrase",)),
        ("He wants to leave.", "He wants to stay.", ()),
        ("He sat on the old bench.", "On a bench he sat.", ()),
        ("The water is safe.", "The water isn't safe.", ("negation",)),
        ("He never came.", "He did not come.", ()),
        ("", "?!", ()),
    ],
)
def test_tags(first, second, tags):
    assert tag_pair(first, second) == tag_pair(second, first) == tags

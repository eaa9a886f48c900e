"""Values that break a group's contract are errors, wherever the group is used."""

from importlib import metadata

import numpy as np
import pytest

from sts.errors import FormatError, StsError
from sts.features import FeatureGroup, SimilarityGroup
from sts.features.extraction import Extractor
from sts.features.feature_set import FeatureSet
from sts.features.identity import group_identity
from sts.features.surface.rouge import Rouge
from sts.model.lookup import find_model
from sts.model.model import load_model

PAIRS = [("a cat", "the cat"), ("a dog", "the dog"), ("a hen", "the hen")]


class Fixed(SimilarityGroup):
    def __init__(self, values=(), names=("fixed",)):
        self.values = values
        self.names = names

    def columns(self):
        return self.names

    def similarities(self, pairs):
        return self.values


class Stars(FeatureGroup):
    value_range = (1, 5)

    def columns(self):
        return ["stars"]

    def compute(self, pairs):
        return np.zeros((len(pairs), 1))


class Learned(Stars):
    learns = True

    def fit_held_out(self, pairs, gold, fold_groups):
        return self.compute(pairs)


@pytest.fixture(params=["transform", "extract", "score"])
def compute(request, empty_cache):
    return {
        "transform": lambda group: group.transform(PAIRS),
        "extract": lambda group: Extractor().extract({"mine": group}, PAIRS)["mine"],
        "score": lambda group: FeatureSet({"mine": group}).extract_chunk(PAIRS).blocks["mine"],
    }[request.param]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        (Fixed([0.5, 4.2, 1]), "gave 4.2 in column fixed for 'a dog'.*Fixed must be from 0 to 1"),
        (Fixed([0.5, 1.001, 1]), r"gave 1\.001 "),
        (Fixed([-0.01, 0, 0]), r"gave -0\.01 "),
        (Fixed([0, np.inf, 0]), "gave inf .*must be finite"),
        (Fixed([0, None, 0]), "gave nan "),
        (Fixed([0, "high", 0]), "Fixed gave no table of numbers.*high"),
        (Fixed([[0], [0, 0], [0]]), "Fixed gave no table of numbers"),
        (Fixed([0.5]), r"Fixed gave shape \(1, 1\), not \(3, 1\)"),
        (Fixed(np.zeros((2, 3)), ["a", "b"]), r"Fixed gave shape \(2, 3\), not \(3, 2\)"),
        (Stars(), "gave 0 in column stars.*Stars must be from 1 to 5"),
    ],
)
def test_a_wrong_value_or_shape_is_named(compute, group, message):
    with pytest.raises(StsError, match=message):
        compute(group)


def test_rounding_is_forgiven(compute):
    assert compute(Fixed([-1e-9, 0.5, 1 + 2e-7])).ravel().tolist() == [0, 0.5, 1]


def test_held_out_values_are_checked_too():
    features = FeatureSet({"mine": Learned()})
    extracted = features.extract(PAIRS, Extractor(cache=False))
    with pytest.raises(StsError, match="mine gave 0 in column stars"):
        features.fit_table(extracted, np.ones(3), np.arange(3))


def test_another_stemmer_refuses_a_model_and_misses_the_cache(monkeypatch):
    identity, version = group_identity(Rouge()), metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "3.0.0" if n == "pystemmer" else version(n))
    assert group_identity(Rouge()) != identity
    with pytest.raises(FormatError, match="another version of pystemmer"):
        load_model(find_model("basic"))

import pytest

from sts.errors import ConfigError
from sts.features.surface.meteor import PARAMETERS, Meteor, align, meteor
from sts.text.sentence import Sentence

OFFLINE = ["exact", "stem"]


@pytest.mark.parametrize(
    ("candidate", "parameters", "expected"),
    [
        ("the cat sat on the mat", "original", 0.9977),
        ("the cat was sat on the mat", "original", 0.9654),
        ("the cat sat on the mat", "ranking", 1),
        ("the cat was sat on the mat", "ranking", 0.5120),
        ("dogs bark", "ranking", 0),
    ],
)
def test_reference_values(candidate, parameters, expected):
    reference = ["the", "cat", "sat", "on", "the", "mat"]
    matches = align(reference, candidate.split(), OFFLINE)
    score, _, _ = meteor(reference, candidate.split(), matches, PARAMETERS[parameters])
    assert score == pytest.approx(expected, abs=5e-5)


def test_stems_earn_their_stages_weight():
    group = Meteor(OFFLINE, "ranking")
    values = group.transform([("he paints and repairs boats", "he paint and repair boats")])
    assert values[0] == pytest.approx([(0.5 + 0.75 * 2.2) / (0.5 + 0.75 * 3)] * 3)


def test_columns_average_the_directions_and_order_the_coverages():
    values = Meteor(OFFLINE, "original").transform([("red boats sail fast", "red boats")])
    assert values[0] == pytest.approx([(0.5 / 0.95 + 0.5 / 0.55) / 2 * (1 - 0.5 / 8), 0.5, 1])


def test_the_alignment_keeps_the_order_of_its_arguments():
    first, second, group = Sentence("Then cats sleep."), Sentence("Cat"), Meteor(OFFLINE)
    assert group.alignment(first, second) == [(1, 0, "stem")]
    assert group.alignment(second, first) == [(0, 1, "stem")]


def test_two_stages_need_no_resource(empty_cache):
    assert Meteor(OFFLINE).resources() == {}
    assert Meteor(OFFLINE).transform([("cats sit", "a cat sits")]).all()
    assert not empty_cache.exists()


def test_the_other_stages_name_their_resources():
    assert set(Meteor().resources()) == {"wordnet", "ppdb"}


@pytest.mark.parametrize(
    "settings",
    [
        {"stages": []},
        {"stages": "exact"},
        {"stages": ["exact", "exact"]},
        {"stages": ["lemma"]},
        {"parameters": 1.5},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ConfigError, match=f"meteor.{next(iter(settings))}"):
        Meteor(**settings).prepare()

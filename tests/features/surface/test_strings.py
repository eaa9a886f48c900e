import pytest

from sts.errors import ConfigError
from sts.features.surface.strings import (
    GreedyStringTiling,
    LevenshteinSimilarity,
    StringMeasures,
    monge_elkan,
)


def measure(first, second):
    group = StringMeasures()
    return dict(zip(group.columns(), group.transform([(first, second)])[0], strict=True))


@pytest.mark.parametrize(
    ("first", "second", "jaro", "jaro_winkler"),
    [
        ("MARTHA", "MARHTA", 0.944444, 0.961111),
        ("DWAYNE", "DUANE", 0.822222, 0.84),
        ("DIXON", "DICKSONX", 0.766667, 0.813333),
        ("frog", "fog", 0.916667, 0.925),
        ("fly", "ant", 0, 0),
    ],
)
def test_jaro_reference_values(first, second, jaro, jaro_winkler):
    values = measure(first, second)
    assert (values["jaro"], values["jaro_winkler"]) == pytest.approx((jaro, jaro_winkler), abs=1e-6)


def test_examples_of_the_thesis():
    values = measure("ACBEFM", "BEFTMAC")
    assert values["longest_common_substring"] == pytest.approx(3 / 6)
    assert values["longest_common_subsequence"] == pytest.approx(4 / 6)
    assert monge_elkan(["Lenovo", "inc."], ["Lenovo", "corp."]) == pytest.approx((1 + 1 / 5) / 2)


def test_monge_elkan_counts_repeats_and_averages_both_directions():
    assert monge_elkan(["ab", "ab", "xy"], ["ab"]) == pytest.approx((2 / 3 + 1) / 2)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("north south", "South, north!", 20 / 24), ("ab", "AB", 1), ("ab cd", "cd ab", 0)],
)
def test_tiling_finds_moved_text(first, second, expected):
    assert GreedyStringTiling().transform([(first, second)]).item() == pytest.approx(expected)


def test_tiles_cannot_be_empty():
    with pytest.raises(ConfigError, match="min_length"):
        GreedyStringTiling(min_length=0).prepare()


def test_levenshtein_is_scaled_by_the_longer_text():
    value = LevenshteinSimilarity().transform([("kitten", "sitting")]).item()
    assert value == pytest.approx(1 - 3 / 7)

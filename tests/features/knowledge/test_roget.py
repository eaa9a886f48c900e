from collections import Counter

import pytest
from scipy.stats import norm

from sts.errors import ConfigError
from sts.features.knowledge.roget import Roget, word_distances
from sts.lexicons.roget import load_roget


@pytest.mark.real
def test_distances_from_choice():
    """The thesis's examples. It has 10, 12, 14 and 16 for the last four: see the manual."""
    expected = {"option": 0, "alternative": 2, "election": 4, "embrace": 6, "necessity": 8}
    expected |= {"zxqv": 16, "motive": 12, "intention": 10, "freedom": 10, "accounts": 14}
    distances = word_distances(["zxqv", "choice"], list(expected))
    assert distances.tolist() == [[16] * len(expected), list(expected.values())]


def plain_vector(terms, lemmas, mean_level):
    roget = load_roget()
    vector = Counter({lemma: norm.pdf(1, mean_level) for lemma in lemmas})
    for phrase, pos in terms:
        entries = roget.entries(phrase, pos)
        share = len(phrase.split()) / len(entries)
        for entry in entries:
            for level, node in enumerate([entry, *roget.paths[entry]], start=1):
                vector[level, node] += share * norm.pdf(level, mean_level)
    return vector


@pytest.mark.real
@pytest.mark.parametrize("mean_level", [1, 4, 5])
def test_concept_cosine_follows_its_definition(mean_level):
    first = plain_vector(
        [("opinion poll", None), ("surprise", "V")],
        ["opinion", "poll", "surprise", "zxqv"],
        mean_level,
    )
    second = plain_vector(
        [("survey", "N"), ("amaze", "V")], ["survey", "amaze", "zxqv"], mean_level
    )

    def dot(one, other):
        return sum(weight * other[node] for node, weight in one.items())

    expected = dot(first, second) / (dot(first, first) * dot(second, second)) ** 0.5
    pair = ("The opinion polls surprised Zxqv.", "A survey will amaze Zxqv.")
    assert Roget("concept_vector", mean_level=mean_level).transform([pair])[0, 0] == pytest.approx(
        expected
    )


@pytest.mark.real
def test_stop_words_count_only_when_kept():
    pair = ("He is very tired.", "She was tired.")
    assert Roget("concept_vector").transform([pair])[0, 0] == pytest.approx(1)
    assert Roget("concept_vector", keep_stop_words=True).transform([pair])[0, 0] < 0.95


@pytest.mark.real
def test_best_match_scales_the_distance(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("one document\n")
    group = Roget(method="best_match", idf_corpus=str(corpus))
    assert group.transform([("the choice", "an election")])[0, 0] == 1 - 4 / 16
    assert str(corpus) in group.resources()
    assert "wikipedia" not in Roget("concept_vector").resources()


@pytest.mark.parametrize("setting", [{"method": "mean"}, {"mean_level": 0}, {"keep_stop_words": 1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ConfigError, match=next(iter(setting))):
        Roget(**setting).prepare()

"""The plain functions behind the groups, on the words of any Unicode."""

import math

import pytest
from hypothesis import given

from sts.features.surface.meteor import PARAMETERS, align, meteor
from sts.features.surface.rouge import Rouge
from sts.features.surface.translation import bleu, nist, translation_edits
from sts.text.sentence import Sentence
from tests.features.random_texts import pairs
from tests.properties import seeded

word_pairs = pairs.map(lambda pair: [Sentence(text).words for text in pair])


@seeded(0.6)
@given(pairs)
def test_rouge_is_a_share_and_the_same_either_way(pair):
    first, second = map(Sentence, pair)
    forward = Rouge().similarity(first, second)
    assert all(0 <= value <= 1 for value in forward)
    assert Rouge().similarity(second, first) == forward
    length = len(first.words)
    assert Rouge().similarity(first, first) == (length > 0, length > 1, length > 0, length > 0)


@seeded(0.6)
@given(word_pairs)
def test_meteor_is_a_share_and_finds_as_many_matches_either_way(words):
    def measure(reference, candidate, parameters):
        matches = align(reference, candidate, ["exact", "stem"])
        return meteor(reference, candidate, matches, PARAMETERS[parameters])

    first, second = words
    for parameters in PARAMETERS:
        assert 0 <= measure(first, second, parameters)[0] <= 1 + 1e-12
    assert measure(first, second, "original")[1] == measure(second, first, "original")[2]
    assert measure(first, first, "ranking")[0] == pytest.approx(float(bool(first)))


@seeded(0.6)
@given(word_pairs)
def test_translation_metrics_keep_their_ranges(words):
    first, second = words
    assert 0 <= bleu(first, second) <= 1 + 1e-12
    assert bleu(first, first) == pytest.approx(float(bool(first)))
    assert 0 <= nist(first, second, lambda word: 0.01) < math.inf
    edits = translation_edits(first, second)
    assert abs(len(first) - len(second)) <= edits <= max(len(first), len(second))
    assert (edits == 0) == (first == second)

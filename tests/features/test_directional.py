"""The plain functions behind the groups, on the words of any Unicode."""

import math

import pytest
from hypothesis import given

from sts.features.surface.meteor.score import PARAMETERS, meteor
from sts.features.surface.rouge import rouge_n, rouge_su, rouge_w
from sts.features.surface.translation import bleu, nist, translation_edits
from sts.text.sentence import Sentence
from tests.features.random_texts import pairs
from tests.properties import seeded

word_pairs = pairs.map(lambda pair: [Sentence(text).words for text in pair])


@seeded(0.6)
@given(word_pairs)
def test_rouge_swaps_precision_and_recall(words):
    first, second = words
    for rouge, shortest in [
        (lambda a, b: rouge_n(a, b, 1), 1),
        (lambda a, b: rouge_n(a, b, 3), 3),
        (lambda a, b: rouge_w(a, b, 2), 1),
        (rouge_su, 1),
    ]:
        forward, backward = rouge(first, second), rouge(second, first)
        assert 0 <= forward.precision == backward.recall <= 1
        assert 0 <= forward.f_measure == backward.f_measure <= 1
        assert rouge(first, first).f_measure == (len(first) >= shortest)


@seeded(0.6)
@given(word_pairs)
def test_meteor_is_a_share_and_finds_as_many_matches_either_way(words):
    first, second = words
    stages = ["exact", "stem"]
    for parameters in PARAMETERS.values():
        assert 0 <= meteor(first, second, parameters, stages).score <= 1 + 1e-12
    forward, backward = (
        meteor(*each, PARAMETERS["original"], stages) for each in (words, words[::-1])
    )
    assert forward.precision == backward.recall
    assert meteor(first, first, PARAMETERS["ranking"], stages).score == pytest.approx(
        float(bool(first))
    )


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

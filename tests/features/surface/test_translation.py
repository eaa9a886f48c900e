import math
import random

import pytest
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from nltk.translate.nist_score import sentence_nist
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import TER

from sts.features.surface.translation import Nist, Ter, bleu, nist, translation_edits
from tests.features.random_texts import letter_pairs

LONG_ENOUGH = [pair for pair in letter_pairs(150, 14) if min(map(len, pair)) >= 5]


def test_bleu_against_nltk():
    for reference, candidate in LONG_ENOUGH:
        add_one = SmoothingFunction().method2
        expected = sentence_bleu([reference], candidate, smoothing_function=add_one)
        assert bleu(reference, candidate) == pytest.approx(expected)


def test_nist_against_nltk_with_frequencies_from_the_reference():
    for reference, candidate in LONG_ENOUGH:
        frequencies = {word: reference.count(word) / len(reference) for word in reference}
        expected = sentence_nist([reference], candidate)
        assert nist(reference, candidate, frequencies.get) == pytest.approx(expected)


def test_nist_halves_the_score_at_two_thirds_of_the_length():
    assert nist("abc", "ab", lambda _: 0.001) == pytest.approx(math.log2(1000) / 2)


def test_nist_values_rare_words():
    rare, common = Nist().transform([("the axolotl", "an axolotl"), ("the axolotl", "the newt")])
    assert rare > 2 * common


def test_ter_on_snovers_example():
    reference = "saudi arabia denied this week information published in the american new york times"
    candidate = "this week the saudis denied information published in the new york times"
    assert translation_edits(reference.split(), candidate.split()) == 4
    assert Ter().transform([("a b c d e", "d e a b c")]).item() == pytest.approx(1 - 1 / 5)


def test_ter_against_sacrebleu():
    """Equally short edit scripts offer different shifts, so the greedy searches sometimes part."""
    generator, metric, differences = random.Random(0), TER(), []
    for _ in range(100):
        reference = generator.choices("abcdefghijklmnop", k=12)
        start, middle, stop = sorted(generator.sample(range(13), 3))
        moved = reference[middle:stop] + reference[start:middle]
        candidate = reference[:start] + moved + reference[stop:]
        for _ in range(2):
            candidate[generator.randrange(12)] = generator.choice("abxy")
        expected = metric.sentence_score(" ".join(candidate), [" ".join(reference)]).num_edits
        differences.append(translation_edits(reference, candidate) - expected)
    assert differences.count(0) >= 90
    assert abs(sum(differences)) <= 5


def test_ter_makes_no_shifts_in_long_texts():
    reference = [str(number) for number in range(300)]
    candidate = reference[5:10] + reference[:5] + reference[10:]
    assert translation_edits(reference[:250], candidate[:250]) == 1
    assert translation_edits(reference, candidate) == Levenshtein.distance(reference, candidate)

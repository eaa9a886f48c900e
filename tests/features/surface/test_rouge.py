from collections import Counter, defaultdict
from itertools import combinations, product

import pytest
from rouge_score.rouge_scorer import RougeScorer

from sts.errors import ConfigError
from sts.features.surface.rouge import Rouge
from tests.features.random_texts import letter_pairs


def rouge(first, second, exponent=1):
    """The columns for two texts in which each letter is a word."""
    group = Rouge(stem=False, exponent=exponent)
    return group.transform([(" ".join(first), " ".join(second))])[0]


PAIRS = [(first, second) for first, second in letter_pairs(200, 12, "abcd") if first != second]


def test_agrees_with_rouge_score():
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"])
    for first, second in PAIRS:
        expected = scorer.score(" ".join(first), " ".join(second))
        assert rouge(first, second)[:3] == pytest.approx([e.fmeasure for e in expected.values()])


@pytest.mark.parametrize(
    ("candidate", "exponent", "expected"),
    [
        ("ABCDHIK", 2, 4 / 7),
        ("AHBKCID", 2, 2 / 7),
        ("ABCDHIK", 1.2, 0.571429),
        ("AHBKCID", 1.2, 0.453543),
    ],
)
def test_rouge_w_on_lins_example(candidate, exponent, expected):
    assert rouge("ABCDEFG", candidate, exponent)[2] == pytest.approx(expected, abs=1e-6)


def test_rouge_w_against_lins_full_table():
    for first, second in letter_pairs(200, 12, "abcdefghij"):
        table = defaultdict(lambda: (0, 0))  # The score and the run, up to each two words.
        for (i, one), (j, other) in product(enumerate(first), enumerate(second)):
            score, run = table[i - 1, j - 1]
            broken = max(table[i - 1, j][0], table[i, j - 1][0]), 0
            table[i, j] = (score + 2 * run + 1, run + 1) if one == other else broken
        expected = 2 * table[i, j][0] ** 0.5 / (len(first) + len(second))
        assert rouge(first, second, 2)[2] == pytest.approx(expected)


def test_rouge_su4_against_brute_force():
    def units(words):
        spans = combinations(range(len(words)), 2)
        return Counter(words) + Counter(words[i] + words[j] for i, j in spans if j - i <= 5)

    for reference, candidate in PAIRS:
        first, second = units(reference), units(candidate)
        expected = 2 * (first & second).total() / (first.total() + second.total())
        assert rouge(reference, candidate)[3] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, 2 / 3), ({"stem": False}, 0), ({"keep_stop_words": False}, 1)],
)
def test_settings_choose_the_words(settings, expected):
    values = Rouge(**settings).transform([("the cats jumped", "a cat jumps")])
    assert values[0, 0] == pytest.approx(expected)


def test_a_text_of_stop_words_keeps_them():
    assert Rouge(keep_stop_words=False).transform([("It is.", "it is")]).min() == 1


@pytest.mark.parametrize(
    "settings", [{"exponent": 0.5}, {"exponent": "2"}, {"exponent": float("nan")}, {"stem": "no"}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ConfigError, match=f"rouge.{next(iter(settings))}"):
        Rouge(**settings).prepare()

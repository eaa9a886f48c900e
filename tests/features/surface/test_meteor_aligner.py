import random

import pytest

from sts.features.surface.meteor import Match, align, beam_search, fewest_chunks
from tests.features.random_texts import letter_pairs


def count_chunks(matches):
    cells = {(row, column) for row, column, _ in matches}
    return sum((row - 1, column - 1) not in cells for row, column in cells)


def quality(matches, stages):
    counts = [sum(stage == wanted for *_, stage in matches) for wanted in stages]
    return (*counts, -count_chunks(matches))


def every_alignment(candidates, row=0, taken=0):
    if row == len(candidates[0]):
        yield []
        return
    yield from every_alignment(candidates, row + 1, taken)
    for stage, partners in enumerate(candidates):
        for column in range(partners[row].bit_length()):
            if (partners[row] & ~taken) >> column & 1:
                for rest in every_alignment(candidates, row + 1, taken | 1 << column):
                    yield [(row, column, stage), *rest]


def random_candidates(seed, stages):
    generator = random.Random(seed)
    rows, columns = generator.randint(1, 6), generator.randint(1, 6)

    def partners():
        return sum(1 << column for column in range(columns) if generator.random() < 0.2)

    return [[partners() for _ in range(rows)] for _ in range(stages)], columns


def assert_is_an_alignment(chosen, candidates):
    assert len({row for row, _ in chosen}) == len({column for _, column in chosen}) == len(chosen)
    assert all(candidates[stage][row] >> column & 1 for (row, column), stage in chosen.items())


def test_repeated_words_against_brute_force():
    for first, second in letter_pairs(200, 7, "aabc"):
        partners = [sum(1 << j for j, b in enumerate(second) if a == b) for a in first]
        best = max(quality(matches, [0]) for matches in every_alignment([partners]))
        assert quality(align(first, second, ["exact"]), ["exact"]) == best


def test_words_and_stems_against_brute_force():
    forms = dict(zip("abcde", ["cat", "cats", "run", "runs", "running"], strict=True))
    for pair in letter_pairs(150, 6, "abcde"):
        first, second = ([forms[letter] for letter in text] for text in pair)
        candidates = [
            [sum(1 << j for j, b in enumerate(second) if same(a, b)) for a in first]
            for same in (str.__eq__, lambda a, b: a != b and a[:3] == b[:3])
        ]
        best = max(quality(matches, range(2)) for matches in every_alignment(candidates))
        assert quality(align(first, second, ["exact", "stem"]), ["exact", "stem"]) == best


def test_any_relation_in_three_stages_against_brute_force():
    for seed in range(200):
        candidates, columns = random_candidates(seed, 3)
        chosen = fewest_chunks(candidates, columns)
        assert_is_an_alignment(chosen, candidates)
        best = max(quality(matches, range(3)) for matches in every_alignment(candidates))
        assert quality([(*cell, stage) for cell, stage in chosen.items()], range(3)) == best


def test_the_beam_leaves_no_possible_match_unmade():
    for seed in range(200):
        candidates, _ = random_candidates(seed, 3)
        chosen = beam_search(candidates)
        assert_is_an_alignment(chosen, candidates)
        rows, taken = {row for row, _ in chosen}, sum(1 << column for _, column in chosen)
        for partners in candidates:
            assert not any(bits & ~taken for row, bits in enumerate(partners) if row not in rows)


def test_long_texts_with_swapped_halves_align_in_two_chunks():
    halves = [[word for n in range(200) for word in (f"{side}{n}", "the")] for side in "ab"]
    matches = align(halves[0] + halves[1], halves[1] + halves[0], ["exact", "stem"])
    assert (len(matches), count_chunks(matches)) == (800, 2)


def test_an_exact_match_beats_a_stem_in_a_better_place():
    matches = align(["he", "paints"], ["he", "paint", "and", "paints"], ["exact", "stem"])
    assert matches == [Match(0, 0, "exact"), Match(1, 3, "exact")]


def test_nothing_aligns_with_an_empty_text():
    assert align([], ["a"], ["exact"]) == align(["a"], [], ["exact"]) == []


@pytest.mark.real
def test_each_match_names_its_stage():
    matches = align(["the", "sofas", "jumped", "ten"], ["the", "couch", "jumps", "among", "10"])
    assert matches == [(0, 0, "exact"), (1, 1, "synonym"), (2, 2, "stem"), (3, 4, "synonym")]
    assert align(["among"], ["amongst"]) == [(0, 0, "paraphrase")]

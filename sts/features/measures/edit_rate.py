"""The edits that TER counts (Snover et al. 2006): Levenshtein's, and shifts of whole phrases."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Levenshtein

from sts.features.measures.numbering import number_pair

# The first two are the limits of the original program, tercom.
_MAX_PHRASE = 10
_MAX_DISTANCE = 50
_MAX_SHIFTS_TRIED = 2000
_MAX_WORDS_TO_SHIFT = 250


def translation_edits(reference: Sequence[str], candidate: Sequence[str]) -> int:
    """Greedily make the shift that saves the most edits, until none saves any."""
    target, words = (numbers.tolist() for numbers in number_pair(reference, candidate))
    shifts, distance = 0, Levenshtein.distance(words, target)
    budget = _MAX_SHIFTS_TRIED if max(len(words), len(target)) <= _MAX_WORDS_TO_SHIFT else 0
    while tried := list(islice(_shifts(words, target), budget)):
        budget -= len(tried)
        least, _, shifted = min(
            (Levenshtein.distance(shifted, target), preference, shifted)
            for preference, shifted in tried
        )
        if least >= distance:
            break
        shifts, distance, words = shifts + 1, least, shifted
    return shifts + distance


def _shifts(words: list[int], target: list[int]) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """The results of moving a phrase to where the target has it, if both places hold an error.

    Each comes with a key that puts longer phrases first, and then earlier ones.
    """
    wrong, missing, insertion_points = _errors(words, target)
    places = defaultdict(list)
    for place, word in enumerate(target):
        places[word].append(place)
    for start, word in enumerate(words):
        for place in places[word]:
            if abs(place - start) > _MAX_DISTANCE:
                continue
            for length in range(1, min(_MAX_PHRASE, len(words) - start, len(target) - place) + 1):
                stop = start + length
                if words[stop - 1] != target[place + length - 1]:
                    break
                if not (any(wrong[start:stop]) and any(missing[place : place + length])):
                    continue
                phrase, rest = words[start:stop], words[:start] + words[stop:]
                for point in dict.fromkeys(insertion_points[place : place + length + 1]):
                    if not start <= point <= stop:
                        at = point if point < start else point - length
                        yield (-length, start, point), rest[:at] + phrase + rest[at:]


def _errors(words: list[int], target: list[int]) -> tuple[list[bool], list[bool], list[int]]:
    """Which items of each list are unmatched, and where in `words` each prefix of `target` ends."""
    wrong: list[bool] = []
    missing: list[bool] = []
    insertion_points = [0]
    for operation, start, stop, place, end in Levenshtein.opcodes(words, target).as_list():
        wrong += [operation != "equal"] * (stop - start)
        missing += [operation != "equal"] * (end - place)
        insertion_points += [min(start + step + 1, stop) for step in range(end - place)]
    return wrong, missing, insertion_points

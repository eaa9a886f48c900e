"""Makes symmetric similarities of three machine translation metrics: BLEU, NIST and TER."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from rapidfuzz.distance import Levenshtein

from sts.features.group import SimilarityGroup
from sts.features.numbering import number_pair
from sts.features.surface.overlap import ngrams
from sts.text.frozen.frequencies import rarity_resources
from sts.text.sentence import Sentence

_NIST_ORDERS = range(1, 6)
# Halves the score of a candidate that has two thirds of the reference's length.
_NIST_BREVITY = math.log(0.5) / math.log(2 / 3) ** 2
_UNSEEN_FREQUENCY = 1e-8

# The first two are the limits of TER's original program, tercom.
_MAX_PHRASE = 10
_MAX_DISTANCE = 50
_MAX_SHIFTS_TRIED = 2000
_MAX_WORDS_TO_SHIFT = 250


class Bleu(SimilarityGroup):
    """Gives the smoothed sentence BLEU, averaged over both directions."""

    source = "Papineni et al. 2002"

    def columns(self) -> Sequence[str]:
        return ("bleu",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return ((bleu(first.words, second.words) + bleu(second.words, first.words)) / 2,)


def bleu(reference: Sequence[str], candidate: Sequence[str]) -> float:
    return _bleu_metric().sentence_score(" ".join(candidate), [" ".join(reference)]).score / 100


@cache
def _bleu_metric() -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize="none", smooth_method="add-k", effective_order=True)


class Nist(SimilarityGroup):
    """Gives NIST in both directions, as a share of the texts' scores with themselves."""

    source = "Doddington 2002"

    def columns(self) -> Sequence[str]:
        return ("nist",)

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = first.words, second.words
        mutual = nist(*texts, _english_frequency) + nist(*texts[::-1], _english_frequency)
        own = sum(nist(words, words, _english_frequency) for words in texts)
        return (min(mutual / own, 1.0),)


def nist(
    reference: Sequence[str], candidate: Sequence[str], frequency: Callable[[str], float]
) -> float:
    """Return the information of shared n-grams for each of the candidate's, summed up to n = 5.

    A word's information comes from its relative `frequency`. A longer n-gram's is that of its last
    word after the others, as counted in the reference.
    """
    if not reference or not candidate:
        return 0.0
    score = 0.0
    contexts: Counter[tuple[str, ...]] = Counter()
    for size in _NIST_ORDERS:
        counts, found = Counter(ngrams(reference, size)), Counter(ngrams(candidate, size))
        for gram, shared in (counts & found).items():
            chance = counts[gram] / contexts[gram[:-1]] if size > 1 else frequency(gram[0])
            score -= shared * math.log2(chance) / (len(candidate) - size + 1)
        contexts = counts
    shortness = min(len(candidate) / len(reference), 1.0)
    return score * math.exp(_NIST_BREVITY * math.log(shortness) ** 2)


def _english_frequency(word: str) -> float:
    from wordfreq import word_frequency

    return word_frequency(word, "en", minimum=_UNSEEN_FREQUENCY)


class Ter(SimilarityGroup):
    """Gives 1 less the edits, of which a shifted phrase is one, as a share of the longer text."""

    source = "Snover et al. 2006"

    def columns(self) -> Sequence[str]:
        return ("ter",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = first.words, second.words
        edits = (translation_edits(*texts) + translation_edits(*texts[::-1])) / 2
        return (1 - edits / max(map(len, texts)),)


def translation_edits(reference: Sequence[str], candidate: Sequence[str]) -> int:
    """Count the edits, greedily making the shift that saves the most until none saves any."""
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
    """Yield the results of moving a phrase to where the target has it, if both places are wrong.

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
    """Return each list's unmatched items, and where in `words` each prefix of `target` ends."""
    wrong: list[bool] = []
    missing: list[bool] = []
    insertion_points = [0]
    for operation, start, stop, place, end in Levenshtein.opcodes(words, target).as_list():
        wrong += [operation != "equal"] * (stop - start)
        missing += [operation != "equal"] * (end - place)
        insertion_points += [min(start + step + 1, stop) for step in range(end - place)]
    return wrong, missing, insertion_points

"""Which words of two texts each of METEOR's stages may match, compiled."""

import numpy as np
from numba import njit

from sts.support.arrays import Ints


@njit(cache=True, nogil=True)
def related_words(
    words: Ints, starts: Ints, keys: Ints, key_starts: Ints, stages: int, exact_first: bool
) -> tuple[Ints, Ints]:
    """Triples of a word of the first text, one of the second and a stage, for all numbered pairs.

    Gives them as a flat list, and where each pair's begin. At each stage, every word has keys that
    it seeks and keys that it offers, and a word may match another that offers what it seeks. The
    lists of keys are ordered by stage, then sought before offered, then word.
    """
    vocabulary = (len(key_starts) - 1) // (2 * stages)
    relations, bounds = [0][:0], np.zeros(len(starts) // 2 + 1, np.int64)
    surplus, last_text = np.zeros(vocabulary, np.int64), np.full(vocabulary, -1)
    is_distinct = np.zeros(len(words), np.bool_)
    # The words that offer each key, as a chain through the cells of `keys`.
    last_offer = np.full(keys.max() + 1 if len(keys) else 0, -1)
    previous_offer, offered_by = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for pair in range(len(bounds) - 1):
        start, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        for position in range(start, end):
            word, text = words[position], 2 * pair + (position >= middle)
            is_distinct[position], last_text[word] = last_text[word] != text, text
            surplus[word] += 1 if position < middle else -1
        for stage in range(stages):
            sought, offered = 2 * stage * vocabulary, (2 * stage + 1) * vocabulary
            # After exact matching, a word is left only in the text that has more of it.
            takes_all = stage == 0 or not exact_first
            for position in range(middle, end):
                word = words[position]
                if is_distinct[position] and (takes_all or surplus[word] < 0):
                    for cell in range(key_starts[offered + word], key_starts[offered + word + 1]):
                        previous_offer[cell], offered_by[cell] = last_offer[keys[cell]], word
                        last_offer[keys[cell]] = cell
            for position in range(start, middle):
                word = words[position]
                if is_distinct[position] and (takes_all or surplus[word] > 0):
                    for cell in range(key_starts[sought + word], key_starts[sought + word + 1]):
                        offer = last_offer[keys[cell]]
                        while offer >= 0:
                            for field in (word, offered_by[offer], stage):
                                relations.append(field)
                            offer = previous_offer[offer]
            for word in words[middle:end]:
                for cell in range(key_starts[offered + word], key_starts[offered + word + 1]):
                    last_offer[keys[cell]] = -1
        for word in words[start:end]:
            surplus[word] = 0
        bounds[pair + 1] = len(relations)
    return np.array(relations), bounds

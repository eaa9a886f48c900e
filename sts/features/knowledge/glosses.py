"""Second-order gloss vectors (Patwardhan and Pedersen 2006)."""

from functools import lru_cache

import numpy as np
from numba import njit

from sts.arrays import Floats, Ints
from sts.lexicons.wordnet.glosses import (
    END_OF_GLOSS,
    HYPERNYMS,
    HYPONYMS,
    OWN,
    TEXTS_PER_SYNSET,
    load_gloss_texts,
    load_gloss_vectors,
)

_TEXT_PAIRS = (
    (OWN, OWN),
    (HYPERNYMS, HYPERNYMS),
    (HYPONYMS, HYPONYMS),
    (HYPERNYMS, OWN),
    (OWN, HYPERNYMS),
)


def gloss_overlaps(first: Ints, second: Ints) -> Floats:
    """For each two synsets, the overlaps of their glosses and of their relatives' glosses."""
    texts = load_gloss_texts()
    rows, columns = first * TEXTS_PER_SYNSET, second * TEXTS_PER_SYNSET
    scores = np.zeros((len(first), len(second)))
    for row_text, column_text in _TEXT_PAIRS:
        scores += phrase_overlaps(rows + row_text, columns + column_text, *texts)
    return scores


@njit(cache=True, nogil=True)
def phrase_overlaps(first: Ints, second: Ints, starts: Ints, tokens: Ints, stems: int) -> Floats:
    """For each two texts, the sum of the squared lengths of the phrases that they share.

    The longest phrase counts first, the earliest in the second text among equals, and no word
    counts twice. A phrase begins and ends with a content word, and stays within one gloss.
    """
    scores = np.zeros((len(first), len(second)))
    # Where each stem first occurs in the row's text, counting from 1, and where it occurs next.
    earliest = np.zeros(stems, np.int32)
    for row in range(len(first)):
        text = tokens[starts[first[row]] : starts[first[row] + 1]]
        following = np.zeros(len(text), np.int32)
        for i in range(len(text) - 1, -1, -1):
            if text[i] > END_OF_GLOSS:
                following[i], earliest[text[i]] = earliest[text[i]], i + 1
        for column in range(len(second)):
            start, stop = starts[second[column]], starts[second[column] + 1]
            for j in range(start, stop):
                if earliest[max(tokens[j], END_OF_GLOSS)]:
                    scores[row, column] = _overlap(text, tokens[start:stop], earliest, following)
                    break
        for token in text:
            earliest[max(token, END_OF_GLOSS)] = 0
    return scores


@njit(cache=True, nogil=True)
def _overlap(first: Ints, second: Ints, earliest: Ints, following: Ints) -> int:
    """Each pass takes the phrases of one length, and finds the longest length that is left."""
    used = np.zeros(len(first) + len(second), np.bool_)
    score, wanted = 0, len(first) + 1
    while wanted:
        longest_left = 0
        for j in range(len(second)):
            i = earliest[max(second[j], END_OF_GLOSS)] - 1
            while i >= 0 and not used[len(first) + j]:
                run = length = 0
                while first[i + run] == second[j + run] != END_OF_GLOSS and not (
                    used[i + run] or used[len(first) + j + run]
                ):
                    run += 1
                    if first[i + run - 1] > END_OF_GLOSS:
                        length = run
                if length == wanted:
                    score += length * length
                    for step in range(length):
                        used[i + step] = used[len(first) + j + step] = True
                else:
                    longest_left = max(longest_left, length)
                i = following[i] - 1
        wanted = longest_left
    return score


def gloss_cosines(first: Ints, second: Ints) -> Floats:
    """For each two synsets, the cosine of their gloss vectors; 0 for a gloss of unknown words."""
    rows, columns = (np.stack([*map(_unit_vector, side.tolist())]) for side in (first, second))
    return rows @ columns.T


@lru_cache(maxsize=2_000)  # Of about 40 kB each.
def _unit_vector(synset: int) -> Floats:
    glosses, contexts = load_gloss_vectors()
    gloss = slice(glosses.starts[synset], glosses.starts[synset + 1])
    vector = _weighted_sum(glosses.columns[gloss], glosses.values[gloss], *contexts)
    vector /= np.sqrt(vector @ vector) or 1
    return vector


@njit(cache=True, nogil=True)
def _weighted_sum(
    rows: Ints, weights: Floats, starts: Ints, columns: Ints, values: Floats
) -> Floats:
    """Of some rows of a square sparse matrix."""
    total = np.zeros(len(starts) - 1, np.float32)
    for position, row in enumerate(rows):
        weight = weights[position]
        row_columns = columns[starts[row] : starts[row + 1]]
        row_values = values[starts[row] : starts[row + 1]]
        for cell in range(len(row_columns)):
            total[row_columns[cell]] += weight * row_values[cell]
    return total

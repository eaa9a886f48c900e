"""What two texts share by ROUGE's measures (Lin 2004), compiled, for a batch of numbered pairs."""

import numpy as np
from numba import njit

from sts.support.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def shared_word_pairs(
    words: Ints, starts: Ints, vocabulary: int, nearest: int, farthest: int
) -> Floats:
    """How many ordered pairs of words, `nearest` to `farthest` places apart, both texts hold.

    Each occurrence counts once. Pairs 0 places apart are single words, and 1 apart are bigrams.
    The pairs that begin with one word are counted together, so the time is linear.
    """
    shared = np.zeros(len(starts) // 2)
    # Each word's positions in the current two texts, as a chain from the last to the first.
    last, previous = np.full(vocabulary, -1), np.empty(len(words), np.int64)
    unmatched = np.zeros(vocabulary, np.int64)
    for pair in range(len(shared)):
        start, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        for position in range(start, end):
            previous[position], last[words[position]] = last[words[position]], position
        for latest in range(middle, end):
            if last[words[latest]] != latest:
                continue
            position = latest
            while position >= middle:
                for follower in range(position + nearest, min(position + farthest + 1, end)):
                    unmatched[words[follower]] += 1
                position = previous[position]
            while position >= start:
                for follower in range(position + nearest, min(position + farthest + 1, middle)):
                    if unmatched[words[follower]]:
                        unmatched[words[follower]] -= 1
                        shared[pair] += 1
                position = previous[position]
            position = latest
            while position >= middle:
                for follower in range(position + nearest, min(position + farthest + 1, end)):
                    unmatched[words[follower]] = 0
                position = previous[position]
    return shared


@njit(cache=True, nogil=True)
def weighted_subsequences(words: Ints, starts: Ints, worth: Floats) -> Floats:
    """Lin's dynamic programme for the common subsequence, where a run of k matches is `worth[k]`.

    `worth` must reach the length of the longest text.
    """
    best = np.zeros(len(starts) // 2)
    scores, runs = np.zeros(len(worth)), np.zeros(len(worth), np.int64)
    for pair in range(len(best)):
        second = words[starts[2 * pair + 1] : starts[2 * pair + 2]]
        for column in range(len(second)):
            scores[column], runs[column] = 0.0, 0
        for word in words[starts[2 * pair] : starts[2 * pair + 1]]:
            score, diagonal_score, diagonal_run = 0.0, 0.0, 0
            for column in range(len(second)):
                above_score, above_run = scores[column], runs[column]
                if word == second[column]:
                    score = diagonal_score + (worth[diagonal_run + 1] - worth[diagonal_run])
                    runs[column] = diagonal_run + 1
                else:
                    score = max(above_score, score)
                    runs[column] = 0
                scores[column], diagonal_score, diagonal_run = score, above_score, above_run
            best[pair] = score
    return best

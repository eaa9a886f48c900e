"""One-to-one word alignment: the most matches, stage by stage, and then the fewest chunks.

A link is two matches that are neighbours in both texts. Chunks are matches minus links, so the
search is for the most links. That is NP-hard, hence the limits below.
"""

import numpy as np
from numba import njit

from sts.arrays import Ints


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


MAX_WORDS = 128
_MAX_BRANCHES = 300
# Whole numbers keep the sums exact. All distances, which only break ties, are below half a link.
_HALF_LINK = MAX_WORDS**2
_LINK = 2 * _HALF_LINK
_FAR = 1 << 62


@njit(cache=True, nogil=True)
def fewest_chunks_of_pairs(
    words: Ints, starts: Ints, relations: Ints, bounds: Ints, stages: int
) -> Ints:
    """`fewest_chunks` for a batch's words; -1 in second texts, and in pairs too long for it."""
    matches = np.full((2, len(words)), -1)
    for pair in range(len(bounds) - 1):
        start, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        if max(middle - start, end - middle) <= MAX_WORDS:
            related = relations[bounds[pair] : bounds[pair + 1]]
            found = fewest_chunks(words[start:middle], words[middle:end], related, stages)
            for row in range(middle - start):
                matches[0, start + row], matches[1, start + row] = found[0, row], found[1, row]
    return matches


@njit(cache=True, nogil=True)
def fewest_chunks(first: Ints, second: Ints, relations: Ints, stages: int) -> Ints:
    """For each word of `first`, its partner's position and their stage; -1 twice if it has none.

    Words are numbers, and `relations` is a flat list of triples: a word of `first`, a word of
    `second` that it may match, and the stage at which it may.
    """
    rows, columns = len(first), len(second)
    # Both tables have a blank border, so that every match has neighbours to look at.
    worth, stage_of = (
        np.zeros((rows + 2, columns + 2), np.int64),
        np.zeros((rows, columns), np.int64),
    )
    for start in range(0, len(relations), 3):
        stage = relations[start + 2]
        # A match outweighs all matches of later stages, and all links, put together.
        value = _LINK
        for _ in range(stages - stage):
            value *= MAX_WORDS + 1
        for row in range(rows):
            if first[row] == relations[start]:
                for column in range(columns):
                    if (
                        second[column] == relations[start + 1]
                        and value > worth[row + 1, column + 1]
                    ):
                        worth[row + 1, column + 1], stage_of[row, column] = value, stage
    partners, matches = _branch_and_bound(worth), np.zeros((2, rows), np.int64)
    for row in range(rows):
        matches[0, row] = column = partners[row + 1] - 1
        matches[1, row] = stage_of[row, column] if column >= 0 else -1
    return matches


@njit(cache=True, nogil=True)
def _branch_and_bound(worth: Ints) -> Ints:
    """Each row's column, or 0, for the greatest sum of worth and links.

    Paying each match half of every link that it could be in leaves an assignment problem, whose
    optimum is an upper bound. Where half a link was paid in vain, one branch gives the link up and
    the other insists on it.
    """
    rows, columns = worth.shape
    weights, links = np.zeros((rows, columns), np.int64), np.zeros((rows, columns), np.int64)
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            if worth[row, column]:
                links[row, column] = worth[row + 1, column + 1] > 0
                halves = links[row, column] + links[row - 1, column - 1]
                weights[row, column] = worth[row, column] + halves * _HALF_LINK - abs(row - column)
    best, best_value = np.zeros(rows, np.int64), 0
    branches = [(weights, links)]
    for _ in range(_MAX_BRANCHES):
        weights, links = branches.pop()
        partners = _assign(weights)
        value = bound = open_row = open_column = 0
        for row in range(1, rows - 1):
            column = partners[row]
            if column:
                is_linked = partners[row + 1] == column + 1
                value += worth[row, column] + is_linked * _LINK
                bound += weights[row, column] + abs(row - column)
                if links[row, column] and not is_linked:
                    open_row, open_column = row, column
                elif links[row - 1, column - 1] and partners[row - 1] != column - 1:
                    open_row, open_column = row - 1, column - 1
        if value > best_value:
            best, best_value = partners, value
        if bound >= best_value + _LINK:
            ends = (open_row, open_column), (open_row + 1, open_column + 1)
            if weights[ends[0]] and weights[ends[1]]:
                branches.append((_insist(weights, open_row, open_column), links.copy()))
            links[open_row, open_column] = 0
            for end in ends:
                weights[end] = max(weights[end] - _HALF_LINK, 0)
            branches.append((weights, links))
        if not branches:
            break
    return best


@njit(cache=True, nogil=True)
def _insist(weights: Ints, link_row: int, link_column: int) -> Ints:
    """The weights without the rivals of a link's two matches."""
    kept = weights.copy()
    for row in range(kept.shape[0]):
        for column in range(kept.shape[1]):
            down, across = row - link_row, column - link_column
            if down != across and (0 <= down <= 1 or 0 <= across <= 1):
                kept[row, column] = 0
    return kept


@njit(cache=True, nogil=True)
def _assign(weights: Ints) -> Ints:
    """Each row's column, or 0, in the heaviest matching: the Hungarian method.

    SciPy's cannot be called from compiled code, and a call from Python costs more than the search.
    """
    rows, columns = weights.shape
    # Each row may fall back on a spare column of weight 0. Column 0 holds the row being added.
    width = columns + rows
    row_prices, partners = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    state = np.zeros((5, width), np.int64)
    prices, owners, slack, came_from, reached = state[0], state[1], state[2], state[3], state[4]
    for newcomer in range(1, rows - 1):
        owners[0], column = newcomer, 0
        for other in range(width):
            slack[other], reached[other] = _FAR, 0
        while owners[column]:
            reached[column], row = 1, owners[column]
            step, nearest = _FAR, 0
            for other in range(1, columns + newcomer):
                if not reached[other]:
                    weight = weights[row, other] if other < columns else 0
                    if weight or other == columns + row - 1:
                        gap = -weight - row_prices[row] - prices[other]
                        if gap < slack[other]:
                            slack[other], came_from[other] = gap, column
                    if slack[other] < step:
                        step, nearest = slack[other], other
            for other in range(columns + newcomer):
                if reached[other]:
                    row_prices[owners[other]] += step
                    prices[other] -= step
                else:
                    slack[other] -= step
            column = nearest
        while column:
            owners[column] = owners[came_from[column]]
            column = came_from[column]
    for column in range(1, columns):
        if owners[column]:
            partners[owners[column]] = column
    return partners

"""Computes syntactic generalisation (Galitsky 2013): the largest common subtrees of two parses."""

import math
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats, Ints
from sts.features.group import SimilarityGroup
from sts.features.numbering import number_pair
from sts.features.structure.trees import dependants, words_and_heads
from sts.features.surface.overlap import dice
from sts.jit import kernel
from sts.text.parsing import Token
from sts.text.sentence import Sentence

_CONTENT_WEIGHT, _FUNCTION_WEIGHT = 1.0, 0.2
# The share of two words' weight that is left when they generalise to a lemma or a tag alone.
_LEMMA_ONLY, _POS_ONLY = 0.8, 0.2
# A common subtree's top word has lost its place in the sentence, unless it is a root of both.
_DETACHED_LOSS = 0.5
# The search is cubic, so longer texts are compared stretch by stretch.
_MAX_WORDS = 100


class SyntacticGeneralisation(SimilarityGroup):
    """Gives the weight of what two parses have in common, as a share of their mean weight."""

    source = "Galitsky 2013"
    needs_parse = True

    def columns(self) -> Sequence[str]:
        return ("syntactic_generalisation",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        # Greedy matching breaks ties by position, so the order of the texts is fixed.
        return (generalisation_score(*sorted((first.tokens, second.tokens))),)


def generalisation_score(first: Sequence[Token], second: Sequence[Token]) -> float:
    parses = words_and_heads(first), words_and_heads(second)
    parts = math.ceil(min(len(words) for words, _ in parses) / _MAX_WORDS)
    common = 0.0
    for part in range(parts):
        (words, links), (other_words, other_links) = (
            _stretch(*parse, part, parts) for parse in parses
        )
        common += _common_subtrees(_generalise_words(words, other_words), links, other_links)
    return dice(common, *(sum(map(_weight, words)) for words, _ in parses))


def _weight(token: Token) -> float:
    return _CONTENT_WEIGHT if token.is_content else _FUNCTION_WEIGHT


def _stretch(
    words: list[Token], heads: list[int], part: int, parts: int
) -> tuple[list[Token], Ints]:
    """Return one of equal stretches, breadth first: node n has children links[n]:links[n + 1]."""
    start, stop = len(words) * part // parts, len(words) * (part + 1) // parts
    children = dependants([h - start if start <= h < stop else -1 for h in heads[start:stop]])
    order = children[-1]
    links = [len(order)]
    for word in order:
        order += children[word]
        links.append(len(order))
    return [words[start + word] for word in order], np.array(links)


def _generalise_words(first: Sequence[Token], second: Sequence[Token]) -> Floats:
    """Return the weight of each pair of words' generalisation, or 0 where they have none."""
    same_lemma = np.equal.outer(*number_pair([t.lemma for t in first], [t.lemma for t in second]))
    same_pos = np.equal.outer(*number_pair([t.pos for t in first], [t.pos for t in second]))
    shares = np.array([0, _POS_ONLY, _LEMMA_ONLY, 1])[2 * same_lemma + same_pos]
    return shares * np.minimum.outer(list(map(_weight, first)), list(map(_weight, second)))


@kernel()
def _common_subtrees(weights: Floats, links: Ints, other_links: Ints) -> float:
    """Take the heaviest common subtree out of both trees until none is left; sum their weights."""
    rows, columns = weights.shape
    rooted, table = np.zeros((rows, columns)), np.zeros((rows + 1, columns + 1))
    free, other_free = np.ones(rows, np.bool_), np.ones(columns, np.bool_)
    total = 0.0
    while True:
        best, root = 0.0, (0, 0)
        for node in range(rows - 1, -1, -1):
            for other in range(columns - 1, -1, -1):
                value = weights[node, other] if free[node] and other_free[other] else 0.0
                if value and links[node] < links[node + 1]:
                    value += _pair_children(rooted, links, other_links, node, other, table)
                rooted[node, other] = value
                if value >= best:
                    best, root = value, (node, other)
        if not best:
            return total
        is_detached = root[0] >= links[0] or root[1] >= other_links[0]
        total += best - is_detached * _DETACHED_LOSS * weights[root]
        pending = [root]
        while pending:
            node, other = pending.pop()
            free[node] = other_free[other] = False
            _pair_children(rooted, links, other_links, node, other, table)
            row, column = links[node + 1] - links[node], other_links[other + 1] - other_links[other]
            while row and column:
                if table[row, column] == table[row - 1, column]:
                    row -= 1
                elif table[row, column] == table[row, column - 1]:
                    column -= 1
                else:
                    row, column = row - 1, column - 1
                    pending.append((links[node] + row, other_links[other] + column))


@kernel(inline="always")
def _pair_children(
    rooted: Floats, links: Ints, other_links: Ints, node: int, other: int, table: Floats
) -> float:
    """Fill `table`, and return the heaviest pairing of two nodes' children that keeps order."""
    rows, columns = links[node + 1] - links[node], other_links[other + 1] - other_links[other]
    for row in range(rows):
        for column in range(columns):
            paired = table[row, column] + rooted[links[node] + row, other_links[other] + column]
            table[row + 1, column + 1] = max(paired, table[row, column + 1], table[row + 1, column])
    return table[rows, columns]

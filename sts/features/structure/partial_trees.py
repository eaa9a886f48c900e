"""Computes the partial tree kernel (Moschitti 2006) of two dependency parses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats, Ints
from sts.features.group import SimilarityGroup
from sts.features.numbering import number_pair
from sts.features.structure.trees import DECAY_RANGE, Forest, dependants, words_and_heads
from sts.jit import kernel
from sts.text.parsing import Token
from sts.text.sentence import Sentence
from sts.validation import check_number

# A label's first 128 nodes meet only the other tree's first 128, and so on. That is a relabelling,
# so the result is still a kernel, and its cost no longer grows with the square of the length.
_BLOCK = 128
# Likewise, a sequence of children lies within one block of 256.
_CHILD_BLOCK = 256
# The count of fragments is exponential in a node's width.
_CEILING = 1e100


@dataclass(eq=False, repr=False)
class PartialTreeKernel(SimilarityGroup):
    """Gives the normalised, weighted count of the tree fragments that two parses share.

    Args:
        decay: Moschitti's lambda, which weighs down gaps in a sequence of children.
        depth_decay: His mu, which weighs down deep fragments.
    """

    source = "Moschitti 2006"
    needs_parse = True

    decay: float = 0.4
    depth_decay: float = 0.4

    def columns(self) -> Sequence[str]:
        return ("partial_tree_kernel",)

    def check_settings(self) -> None:
        check_number("partial_tree_kernel.decay", self.decay, *DECAY_RANGE)
        check_number("partial_tree_kernel.depth_decay", self.depth_decay, *DECAY_RANGE)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        one, other = word_centred_forest(first.tokens), word_centred_forest(second.tokens)
        labels, other_labels = number_pair(one.labels, other.labels)
        a, b = (labels, np.array(one.parents)), (other_labels, np.array(other.parents))
        decays = float(self.decay), float(self.depth_decay)
        shared, own, other_own = (
            partial_tree_kernel(*x, *y, *decays) for x, y in ((a, b), (a, a), (b, b))
        )
        return (min(shared / math.sqrt(own * other_own), 1.0),)


def word_centred_forest(tokens: Sequence[Token]) -> Forest:
    """Make a node of each lemma, which holds the word's relation, part of speech and dependants."""
    words, heads = words_and_heads(tokens)
    children = dependants(heads)
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1) for root in reversed(children[-1])]
    while pending:
        word, parent = pending.pop()
        node = len(labels)
        labels += (f"={words[word].lemma}", words[word].dep, words[word].pos)
        parents += (parent, node, node)
        pending += [(child, node) for child in reversed(children[word])]
    return Forest(labels, parents)


@kernel()
def partial_tree_kernel(
    labels: Ints,
    parents: Ints,
    other_labels: Ints,
    other_parents: Ints,
    decay: float,
    depth_decay: float,
) -> float:
    """Return the weighted count of the fragments that two forests with numbered labels share."""
    count = max(labels.max(), other_labels.max()) + 1
    children, starts = _group_members(parents, len(parents))
    other_children, other_starts = _group_members(other_parents, len(other_parents))
    namesakes, namesake_starts = _group_members(other_labels, count)
    blocks, other_ranks = _ranks(labels, count) // _BLOCK, _ranks(other_labels, count)
    # The fragments rooted at a node and at a namesake, which is found by its rank in the block.
    rooted: Floats = np.empty((len(labels), _BLOCK))
    # Child sequences that end at or before each pair of children, decayed by the distance since.
    open_sequences = np.empty(len(other_labels))
    total = 0.0
    for node in range(len(labels) - 1, -1, -1):
        start = namesake_starts[labels[node]] + blocks[node] * _BLOCK
        for slot in range(min(_BLOCK, namesake_starts[labels[node] + 1] - start)):
            other = namesakes[start + slot]
            offset = other_starts[other]
            width = other_starts[other + 1] - offset
            open_sequences[:width] = 0.0
            sequences = 0.0
            for place in range(starts[node], starts[node + 1]):
                child, diagonal, in_row = children[place], 0.0, 0.0
                first_column = (place - starts[node]) // _CHILD_BLOCK * _CHILD_BLOCK
                for column in range(first_column, min(first_column + _CHILD_BLOCK, width)):
                    partner, ending_here = other_children[offset + column], 0.0
                    rank = other_ranks[partner] - blocks[child] * _BLOCK
                    if labels[child] == other_labels[partner] and 0 <= rank < _BLOCK:
                        ending_here = min(rooted[child, rank] * (1 + decay**2 * diagonal), _CEILING)
                    sequences += ending_here
                    # The floor keeps long gaps from decaying into slow subnormal numbers.
                    in_row = ending_here + decay * in_row + 1 / _CEILING
                    diagonal = open_sequences[column]
                    open_sequences[column] = in_row + decay * diagonal
            rooted[node, slot] = depth_decay * (decay**2 + sequences)
            total += rooted[node, slot]
    return total


@kernel()
def _group_members(groups: Ints, count: int) -> tuple[Ints, Ints]:
    """Return the indices of each group g but -1, as `members[starts[g]:starts[g + 1]]`."""
    starts = np.zeros(count + 2, np.int64)
    for group in groups:
        if group >= 0:
            starts[group + 2] += 1
    for group in range(count):
        starts[group + 2] += starts[group + 1]
    members = np.empty(starts[-1], np.int64)
    for index, group in enumerate(groups):
        if group >= 0:
            members[starts[group + 1]] = index
            starts[group + 1] += 1
    return members, starts


@kernel()
def _ranks(labels: Ints, count: int) -> Ints:
    """Return how many earlier nodes have each node's label."""
    seen, ranks = np.zeros(count, np.int64), np.empty(len(labels), np.int64)
    for node, label in enumerate(labels):
        ranks[node] = seen[label]
        seen[label] += 1
    return ranks

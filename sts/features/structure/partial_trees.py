"""The partial tree kernel (Moschitti 2006), compiled."""

import math

import numpy as np
from numba import njit

from sts.arrays import Floats, Ints
from sts.features.numbering import number_pair
from sts.features.structure.trees import Forest

# A label's first 128 nodes meet only the other tree's first 128, and so on. That is a relabelling,
# so the result is still a kernel, and its cost no longer grows with the square of the length.
_BLOCK = 128
# Likewise, a sequence of children lies within one block of 256.
_CHILD_BLOCK = 256
# The count of fragments is exponential in a node's width.
_CEILING = 1e100


def partial_tree_kernel(first: Forest, second: Forest, decay: float, depth_decay: float) -> float:
    """The weighted count of shared fragments; `decay` is Moschitti's lambda, `depth_decay` mu."""
    return _kernel(*_arrays(first, second), float(decay), float(depth_decay))


def partial_tree_cosine(first: Forest, second: Forest, decay: float, depth_decay: float) -> float:
    arrays = _arrays(first, second)
    one, other, decays = arrays[:2], arrays[2:], (float(decay), float(depth_decay))
    norms = math.sqrt(_kernel(*one, *one, *decays) * _kernel(*other, *other, *decays))
    return _kernel(*one, *other, *decays) / norms


def _arrays(first: Forest, second: Forest) -> tuple[Ints, Ints, Ints, Ints]:
    first_labels, second_labels = number_pair(first.labels, second.labels)
    return first_labels, np.array(first.parents), second_labels, np.array(second.parents)


@njit(cache=True, nogil=True)
def _group_members(groups: Ints, count: int) -> tuple[Ints, Ints]:
    """The indices in group g are `members[starts[g]:starts[g + 1]]`. Group -1 is left out."""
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


@njit(cache=True, nogil=True)
def _ranks(labels: Ints, count: int) -> Ints:
    """How many earlier nodes have each node's label."""
    seen, ranks = np.zeros(count, np.int64), np.empty(len(labels), np.int64)
    for node, label in enumerate(labels):
        ranks[node] = seen[label]
        seen[label] += 1
    return ranks


@njit(cache=True, nogil=True)
def _kernel(
    labels: Ints,
    parents: Ints,
    other_labels: Ints,
    other_parents: Ints,
    decay: float,
    depth_decay: float,
) -> float:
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

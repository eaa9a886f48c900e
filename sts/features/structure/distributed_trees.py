"""Computes the distributed tree kernel (Zanzotto and Dell'Arciprete 2012) of two parses.

A tree becomes the sum of a nearly orthogonal vector for each of its fragments, so that a dot
product approximates the subset tree kernel. Vectors are held as spectra throughout, where circular
convolution is a product of elements and needs no transform.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sts.arrays import Ints
from sts.cache import bounded_cache, word_cache
from sts.features.group import SimilarityGroup
from sts.features.structure.trees import DECAY_RANGE, Forest, dependants, words_and_heads
from sts.jit import kernel
from sts.text.parsing import Token
from sts.text.sentence import Sentence
from sts.validation import check_integer, check_number, invalid

Spectrum: TypeAlias = NDArray[np.complex64]

_OFFSETS = 1 << 16
# The count of fragments is exponential in a node's width.
_MAX_POWER = 1e12


@dataclass(eq=False, repr=False)
class DistributedTreeKernel(SimilarityGroup):
    """Gives the cosine of two parses' distributed trees.

    Args:
        dimension: The length of a tree's vector, an even number. A longer one has less noise.
        decay: The kernel's lambda, which is the weight of each production.
    """

    source = "Zanzotto and Dell'Arciprete 2012"
    needs_parse = True

    dimension: int = 4096
    decay: float = 0.1

    def columns(self) -> Sequence[str]:
        return ("distributed_tree_kernel",)

    def check_settings(self) -> None:
        if check_integer("distributed_tree_kernel.dimension", self.dimension, 64, 65_536) % 2:
            raise invalid("distributed_tree_kernel.dimension", self.dimension, "even")
        check_number("distributed_tree_kernel.decay", self.decay, *DECAY_RANGE)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        one, other = (
            distributed_tree(relation_centred_forest(sentence.tokens), self.dimension, self.decay)
            for sentence in (first, second)
        )
        cosine = float(one @ other) / math.sqrt(float(one @ one) * float(other @ other))
        return (min(max(cosine, 0.0), 1.0),)  # Only noise takes it outside.


def relation_centred_forest(tokens: Sequence[Token]) -> Forest:
    """Make a node of each word's relation.

    It holds the word's part of speech over its lemma, between its left and right dependants.
    """
    words, heads = words_and_heads(tokens)
    children = dependants(heads)
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1, False) for root in reversed(children[-1])]
    while pending:
        word, parent, is_head = pending.pop()
        node = len(labels)
        if is_head:
            labels += (words[word].pos, f"={words[word].lemma}")
            parents += (parent, node)
        else:
            labels.append(words[word].dep)
            parents.append(parent)
            members = sorted([word, *children[word]], reverse=True)
            pending += [(member, node, member == word) for member in members]
    return Forest(labels, parents)


def distributed_tree(forest: Forest, dimension: int, decay: float) -> NDArray[np.float32]:
    """Return the forest's vector."""
    offsets = np.array(list(map(_label_offsets, forest.labels)))
    size = dimension // 2
    spectrum = _embed(offsets, np.array(forest.parents), *_randomness(size), math.sqrt(decay))
    return spectrum.view(np.float32) / np.float32(math.sqrt(size))


@word_cache
def _label_offsets(label: str) -> tuple[int, int]:
    """Return the two windows on the table of phases whose product is the label's spectrum."""
    digest = hashlib.blake2b(label.encode(errors="surrogatepass"), digest_size=4).digest()
    low, high = divmod(int.from_bytes(digest), _OFFSETS)
    return low, _OFFSETS + high


@bounded_cache(4)
def _randomness(size: int) -> tuple[Spectrum, Ints, Ints]:
    """Return the table of phases and two shuffles, from a hash, which no NumPy release changes."""

    def draw(name: bytes, count: int) -> Ints:
        return np.frombuffer(hashlib.shake_128(name).digest(4 * count), dtype="<u4")

    phases = np.exp(2j * np.pi / 2**32 * draw(b"phases", 2 * _OFFSETS + size))
    left, right = (np.argsort(draw(name, size), kind="stable") for name in (b"left", b"right"))
    return phases.astype(np.complex64), left.astype(np.uint32), right.astype(np.uint32)


# Both helpers are inlined, or code from Numba's cache would round otherwise than fresh code.
@njit(forceinline=True, fastmath=True)
def _write_label(phases: Spectrum, offsets: Ints, out: Spectrum) -> None:
    low, high = phases[offsets[0] :], phases[offsets[1] :]
    for index in range(len(out)):
        out[index] = low[index] * high[index]


@kernel(fastmath=True)
def _embed(
    offsets: Ints, parents: Ints, phases: Spectrum, left: Ints, right: Ints, weight: float
) -> Spectrum:
    size = len(left)
    depths = np.zeros(len(parents), np.int64)
    for node, parent in enumerate(parents):
        depths[node] = depths[parent] + 1 if parent >= 0 else 0
    # At each depth, the label of the node in progress composed with its children so far.
    productions = [np.empty(size, np.complex64) for _ in range(depths.max() + 1)]
    owners = np.full(len(productions), -1)
    total = np.zeros(size, np.complex64)
    operand, spare = np.empty(size, np.complex64), np.empty(size, np.complex64)
    for node in range(len(parents) - 1, -1, -1):
        depth, parent = depths[node], parents[node]
        # To its parent a node offers its bare label, or any fragment rooted at it.
        _write_label(phases, offsets[node], operand)
        if owners[depth] == node:
            fragments, scale = productions[depth].view(np.float32), np.float32(weight)
            offered, summed = operand.view(np.float32), total.view(np.float32)
            for index in range(2 * size):
                offered[index] += scale * fragments[index]
                summed[index] += scale * fragments[index]
        if parent < 0:
            continue
        production = productions[depth - 1]
        if owners[depth - 1] != parent:
            owners[depth - 1] = parent
            _write_label(phases, offsets[parent], production)
        for index in range(size):
            spare[index] = production[left[index]] * operand[right[index]]
        _limit_power(spare.view(np.float32))
        productions[depth - 1], spare = spare, production
    return total


@njit(forceinline=True, fastmath=True)
def _limit_power(values: NDArray[np.float32]) -> None:
    power = np.float32(0)
    for index in range(len(values)):
        power += values[index] * values[index]
    if power > _MAX_POWER:
        scale = np.float32(math.sqrt(_MAX_POWER / power))
        for index in range(len(values)):
            values[index] *= scale

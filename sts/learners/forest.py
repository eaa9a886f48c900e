"""LightGBM's trees as flat arrays, so that a saved model predicts without importing it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sts.learners.kernel import row_blocks
from sts.support.arrays import Floats, Ints

_CELLS_IN_CACHE = 2**15


@dataclass(frozen=True)
class Forest:
    """A row goes to a node's `left` child, or to the next node if it is above the threshold.

    A leaf is its own left child with a threshold that nothing exceeds, so all trees can take
    `depth` steps together.
    """

    roots: Ints
    column: Ints
    threshold: Floats
    left: Ints
    value: Floats
    depth: int

    @classmethod
    def from_dump(cls, trees: list[dict[str, Any]]) -> Self:
        """From the `tree_structure` entries of `Booster.dump_model`."""
        nodes, depths, left = list(trees), [0] * len(trees), []
        for index, node in enumerate(nodes):  # breadth first: the list grows as it is read
            if "leaf_value" in node:
                left.append(index)
            else:
                left.append(len(nodes))
                nodes += [node["left_child"], node["right_child"]]
                depths += [depths[index] + 1] * 2
        return cls(
            roots=np.arange(len(trees)),
            column=np.array([node.get("split_feature", 0) for node in nodes]),
            threshold=np.array([node.get("threshold", np.finfo(float).max) for node in nodes]),
            left=np.array(left),
            value=np.array([node.get("leaf_value", 0.0) for node in nodes], dtype=float),
            depth=max(depths),
        )

    def __call__(self, table: Floats) -> Floats:
        sums = np.empty(len(table))
        for rows in row_blocks(len(table), len(self.roots), _CELLS_IN_CACHE):
            block = table[rows]
            offsets = np.arange(0, block.size, block.shape[1])[:, None]
            nodes = np.tile(self.roots, (len(block), 1))
            for _ in range(self.depth):
                above = block.take(offsets + self.column.take(nodes)) > self.threshold.take(nodes)
                nodes = self.left.take(nodes) + above
            sums[rows] = self.value.take(nodes).sum(axis=1)
        return sums

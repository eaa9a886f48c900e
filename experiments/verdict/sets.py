"""Picks the labelled pairs on which the verdict is developed and tested."""

from random import Random
from typing import NamedTuple

import numpy as np

from experiments.verdict.adapter import READ
from sts.arrays import Mask
from sts.data.loading import load_sets
from sts.data.pairs import Pair

# The adapter has learned from other pairs of the first corpora, and from none of the second.
SEEN = {"paws/dev": 800, "quora/train": 2_000, "iterater/dev": None}
LEFT_OUT = {"mrpc/train": 1_000, "pit/dev": None, "parade/train": 3_000}
LEFT_OUT |= {"stsb/dev": None, "sick/train": 1_500}
TESTS = ("paws/test", "quora/test", "iterater/test")
# On a graded set, yes is a score from the first, and no is one below the second.
_YES_FROM, _NO_BELOW = 4.5, 4.0


class Labelled(NamedTuple):
    """Holds pairs, and whether people took each for the same."""

    pairs: list[Pair]
    is_same: Mask


def labelled(reference: str, most: int | None = None) -> Labelled:
    """Return a random sample of the pairs of a set that the adapter has not read."""
    own = load_sets([reference])[0].scored()
    is_same = own.gold == 1 if own.is_yes_no else own.gold >= _YES_FROM
    is_clear = is_same | (own.gold < _NO_BELOW)
    rows = [row for row in range(READ.get(reference, 0), len(own)) if is_clear[row]]
    rows = Random(0).sample(rows, min(most or len(rows), len(rows)))
    return Labelled([own.pairs[row] for row in rows], is_same[np.array(rows)])

"""Draws a part of the training pairs, for learning curves."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sts.data.overlap import pair_key
from sts.data.pairs import Pair, PairSet
from sts.errors import ConfigError
from sts.validation import check_integer


def sample_training_pairs(sets: Sequence[PairSet], size: int, seed: int) -> tuple[PairSet, ...]:
    """Return `size` scored pairs, to which each set contributes in proportion.

    A pair comes with all of its repeats, and is passed over if they do not fit. But for such pairs,
    a smaller sample is part of a larger one of the same seed, which keeps a curve smooth.
    """
    check_integer("data.train_size", size, low=1)
    sets = [each.scored() for each in sets]
    if size > (total := sum(map(len, sets))):
        raise ConfigError(
            f"data.train_size is {size:,}, but there are only {total:,} scored training pairs. "
            "data.train_size=null takes them all."
        )
    random = np.random.default_rng(seed)
    places: dict[Pair, list[tuple[int, int]]] = defaultdict(list)
    turns: dict[Pair, float] = {}
    for number, each in enumerate(sets):
        keys = list(map(pair_key, each.pairs))
        new = [key for key in dict.fromkeys(keys) if key not in places]
        # Every set's turns are spread evenly from 0 to 1.
        spread = (random.permutation(len(new)) + random.random()) / max(len(new), 1)
        turns.update(zip(new, spread, strict=True))
        for row, key in enumerate(keys):
            places[key].append((number, row))

    kept, room = [np.zeros(len(each), dtype=bool) for each in sets], size
    for key in sorted(turns, key=turns.__getitem__):
        if len(places[key]) <= room:
            room -= len(places[key])
            for number, row in places[key]:
                kept[number][row] = True
    if room == size:
        raise ConfigError(f"Every training pair has more repeats than data.train_size={size}.")
    return tuple(each.select(keep) for each, keep in zip(sets, kept, strict=True) if keep.any())

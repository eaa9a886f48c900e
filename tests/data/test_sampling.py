import math
from collections import Counter

import numpy as np
import pytest

from sts.config import load_spec
from sts.config.stored import stored_spec
from sts.data.pairs import PairSet
from sts.data.sampling import sample_training_pairs
from sts.errors import ConfigError
from sts.runner import run


def pair_set(name, pairs, gold=None):
    gold = np.linspace(0, 5, len(pairs)) if gold is None else np.array(gold)
    return PairSet(name, name, tuple(pairs), gold, np.arange(1, len(pairs) + 1))


def drawn(sets, size, seed=0):
    return [pair for each in sample_training_pairs(sets, size, seed) for pair in each.pairs]


SETS = [
    pair_set(name, [(name, str(n)) for n in range(size)]) for name, size in (("a", 300), ("b", 100))
]


def test_a_sample_is_seeded_proportional_and_part_of_a_larger_one():
    small = drawn(SETS, 40)
    assert Counter(name for name, _ in small) == {"a": 30, "b": 10}
    assert small == drawn(SETS, 40) != drawn(SETS, 40, seed=1)
    assert set(small) < set(drawn(SETS, 200))
    assert [s.checksum for s in sample_training_pairs(SETS, 400, 0)] == [s.checksum for s in SETS]


@pytest.mark.parametrize("seed", range(3))
def test_repeats_stay_together_across_sets(seed):
    first = pair_set("first", [(f"Text {n}.", "x") for n in range(40)])
    second = pair_set("second", [("x", f"text {n}") for n in range(20)])
    ours, theirs = sample_training_pairs([first, second], 21, seed)
    assert len(ours) + len(theirs) == 21
    assert theirs.rows.tolist() == [row for row in ours.rows if row <= 20]


def test_only_scored_pairs_count():
    half = pair_set("half", [("a", str(n)) for n in range(4)], [1, math.nan, 2, math.nan])
    assert drawn([half], 2) == [("a", "0"), ("a", "2")]
    with pytest.raises(ConfigError, match="only 2 scored training pairs"):
        drawn([half], 3)


@pytest.mark.parametrize("size", ["0", "0.5", "true", "many", "271"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(ConfigError, match=r"data\.train_size"):
        load_spec([f"data.train_size={size}"])


def test_a_run_learns_from_its_sample_which_its_settings_draw_again():
    overrides = ["features.groups=[rouge]", "learner=linear", "workers=1", "seed=4"]
    record = run(load_spec([*overrides, "data.train_size=50"]))
    assert sum(each.scored_pairs for each in record.train_sets) == 50
    assert run(stored_spec(record)).predictions.equals(record.predictions)

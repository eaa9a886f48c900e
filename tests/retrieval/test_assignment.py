import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment

from sts.retrieval import assignment
from sts.retrieval.assignment import best_amounts
from tests.properties import seeded

COUNTS = arrays(int, 5, elements=st.integers(1, 4), fill=st.nothing())
GAINS = arrays(int, (5, 5), elements=st.integers(0, 9), fill=st.nothing())


@seeded(2)
@given(GAINS, COUNTS, COUNTS)
def test_the_total_gain_is_that_of_assigning_each_repeat(gains, supply, capacity):
    firsts, seconds = np.nonzero(gains)
    amounts = np.zeros_like(gains)
    amounts[firsts, seconds] = best_amounts(firsts, seconds, gains[gains > 0], supply, capacity)
    assert (amounts >= 0).all()
    assert (amounts.sum(axis=1) <= supply).all()
    assert (amounts.sum(axis=0) <= capacity).all()
    each = gains.repeat(supply, axis=0).repeat(capacity, axis=1)
    assert (amounts * gains).sum() == each[linear_sum_assignment(each, maximize=True)].sum()


def test_repeats_add_no_steps(monkeypatch):
    steps, push = [], assignment.heappush
    monkeypatch.setattr(assignment, "heappush", lambda *own: steps.append(1) or push(*own))
    firsts, seconds = np.divmod(np.arange(9), 3)
    gains, supply, capacity = np.array([9, 8, 1, 8, 2, 1, 5, 4, 3]), [3, 2, 1], [2, 2, 1]
    counts = []
    for repeats in (1, 10**6):
        steps.clear()
        limits = repeats * np.array([supply, capacity])
        assert best_amounts(firsts, seconds, gains, *limits).sum() == 5 * repeats
        counts.append(len(steps))
    assert counts[0] == counts[1]

"""What the tests of pretrained models share."""

import os
from importlib.util import find_spec

import pytest

from sts.encoders.transformer import Transformer

needs_torch = pytest.mark.skipif(
    not find_spec("torch") and not os.environ.get("CI"), reason="needs the torch extra"
)

PAIRS = [
    ("A man is playing a guitar.", "Someone plays an instrument."),
    ("The water is safe to drink.", "The water is not safe to drink."),
    ("Shares fell sharply on Monday after the report.", "A cat sleeps."),
]
AWKWARD = [("", ""), ("", "rain"), ("?!", "+++"), ("\u0301", "x"), ("Поезд опоздал", "</s> [SEP]")]


def record_inputs(monkeypatch):
    """A list that grows by every text or pair that goes through a network."""
    seen, run = [], Transformer.run

    def recording(self, inputs):
        seen.extend(inputs)
        return run(self, inputs)

    monkeypatch.setattr(Transformer, "run", recording)
    return seen


def assert_keeps_the_contract(group):
    long_pair = ("The committee met again. " * 12, "Nobody came to the meeting. " * 10)
    values = group.transform([*PAIRS, *AWKWARD, long_pair])
    assert values.shape == (len(PAIRS) + len(AWKWARD) + 1, len(group.columns()))
    assert abs(values).max() < 100
    assert group.transform([(b, a) for a, b in PAIRS]) == pytest.approx(values[:3], abs=1e-6)
    assert group.transform([]).shape == (0, len(group.columns()))

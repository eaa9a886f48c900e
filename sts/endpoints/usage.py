"""Counts the requests, tokens and refusals of a run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_NAMES = ("requests", "prompt_tokens", "completion_tokens", "refusals")

_metrics: ContextVar[Counter[str]] = ContextVar("usage")


@contextmanager
def counting_usage() -> Iterator[Counter[str]]:
    """Yield the block's usage, under its names in MLflow. It stays empty if no endpoint is used."""
    token = _metrics.set(usage := Counter[str]())
    try:
        yield usage
    finally:
        _metrics.reset(token)
        _metrics.get(Counter()).update(usage)  # It is a part of any outer block's.


def add_usage(**counts: int) -> None:
    """Add to the usage of the current block. A count that is left out is reported as 0."""
    _metrics.get(Counter()).update({f"endpoint/{name}": counts.get(name, 0) for name in _NAMES})

"""In a short command, most of the time goes on imports. This spares some of it."""

import gc
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module

from sts.support.imports import hidden, postponed


def has_paid_for_imports() -> bool:
    """As within someone else's program, which is then left as it is."""
    return "sklearn" in sys.modules or "pandas" in sys.modules


@contextmanager
def quick_start() -> Iterator[None]:
    """For a command on one pair."""
    with first_imports():
        # scikit-learn imports pandas if it can, and works the same on arrays if it cannot.
        with hidden("pandas"):
            import_sklearn()
        yield


def first_imports() -> AbstractContextManager[None]:
    return nullcontext() if has_paid_for_imports() else no_collections()


@contextmanager
def no_collections() -> Iterator[None]:
    """Imports make many objects and no garbage, so searching them, now or at exit, is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_sklearn() -> None:
    """In half the time: its core imports `scipy.stats` for one function that few callers reach."""
    with postponed("scipy.stats"):
        import_module("sklearn.base")

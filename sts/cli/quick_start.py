"""For a command on one pair, nearly all the time goes on imports. This spares some of it."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def quick_start() -> Iterator[None]:
    if "sklearn" in sys.modules or "pandas" in sys.modules:
        yield  # Within someone else's program, which has paid already.
        return
    # Imports make many objects and no garbage, so searching them, now or at exit, is wasted.
    gc.disable()
    try:
        # scikit-learn imports pandas if it can, and works the same on arrays if it cannot.
        sys.modules["pandas"] = None  # type: ignore[assignment]
        try:
            import_module("sklearn.base")
        finally:
            del sys.modules["pandas"]
        yield
    finally:
        gc.freeze()
        gc.enable()

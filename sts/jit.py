"""Compiles numerical kernels with Numba, and finds a place to keep the compiled code."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

from sts.settings import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Return a decorator like `numba.njit(cache=True, nogil=True, **options)`.

    Numba keeps compiled code beside the source or in the home folder, and fails if it can write to
    neither. The code then goes to `STS_CACHE` or, failing that too, is compiled in each process.
    """

    def decorate(function: Function) -> Function:
        with suppress(RuntimeError):
            return numba.njit(function, cache=True, nogil=True, **options)
        numba.config.CACHE_DIR = str(cache_dir() / "numba")
        with suppress(RuntimeError):
            return numba.njit(function, cache=True, nogil=True, **options)
        return numba.njit(function, nogil=True, **options)

    return decorate

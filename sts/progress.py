"""Shows progress on standard error: as a bar in a terminal, or as occasional lines in a log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[int], None]

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 10.0
# A terminal has room for one live display, so nested work stays quiet.
_display = threading.Lock()
_bars = ContextVar("bars", default=True)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Advance]:
    """Yield a function to call with the number of units just finished."""
    if not _display.acquire(blocking=False):
        yield lambda _units: None
        return
    try:
        if sys.stderr.isatty() and _bars.get():
            with _bar(description, total) as advance:
                yield advance
        else:
            yield _lines(description, total)
    finally:
        _display.release()


@contextmanager
def progress_in_lines() -> Iterator[None]:
    """Show no bar within the block, where rows that are printed meanwhile would garble it."""
    token = _bars.set(False)
    try:
        yield
    finally:
        _bars.reset(token)


def silence_progress() -> None:
    """Show no progress from now on, as a worker process should not."""
    _display.acquire(blocking=False)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, counting each as one unit."""
    with progress(description, total) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda units: bar.advance(task, units)


def _lines(description: str, total: int | None) -> Advance:
    done, last_line = 0, time.monotonic()

    def advance(units: int) -> None:
        nonlocal done, last_line
        done += units
        if done != total and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s%s", description, f"{done:,}", f" of {total:,}" if total else "")

    return advance

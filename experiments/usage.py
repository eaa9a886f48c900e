"""Measures the time and peak memory of a command over all of its processes, on Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

STS = (sys.executable, "-m", "sts")
_SECONDS_BETWEEN_SAMPLES = 0.5


class Memory(NamedTuple):
    """Holds memory in MB. A page that n processes share counts n times, once, and not at all."""

    rss: int
    pss: int
    uss: int


@dataclass(frozen=True)
class Usage:
    seconds: float
    processes: int
    peak: Memory
    """The peak is the sample with the highest RSS."""
    mapped: Memory
    """The watched files alone took this much at their peak."""


def measure(
    command: Sequence[object],
    folder: Path,
    settings: Mapping[str, str] | None = None,
    watched: Path | None = None,
) -> Usage:
    """Run a command in `folder`, with `settings` added to its environment.

    Watching the files below a folder takes a time that would show in `seconds`.
    """
    arguments, log = [str(part) for part in command], folder / "command.log"
    peak = mapped = _total([])
    processes = 1
    start = time.perf_counter()
    with (
        log.open("wb") as output,
        subprocess.Popen(
            arguments,
            cwd=folder,
            env={**os.environ, **(settings or {})},
            stdout=output,
            stderr=output,
        ) as child,
    ):
        while child.returncode is None:
            # A sample during which a process ends is dropped.
            with suppress(psutil.Error):
                tree = _tree(child.pid)
                processes = max(processes, len(tree))
                peak = max(peak, _total(map(_whole, tree)))
                if watched:
                    parts = (part for process in tree for part in _maps(process, watched))
                    mapped = max(mapped, _total(parts))
            with suppress(subprocess.TimeoutExpired):
                child.wait(_SECONDS_BETWEEN_SAMPLES)
    if child.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{log.read_text('utf-8')[-2000:]}")
    return Usage(time.perf_counter() - start, processes, peak, mapped)


def _tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    members = [root, *root.children(recursive=True)]
    return [member for member in members if member.status() != psutil.STATUS_ZOMBIE]


def _whole(process: psutil.Process) -> tuple[int, int, int]:
    memory = process.memory_full_info()
    return memory.rss, memory.pss, memory.uss


def _maps(process: psutil.Process, folder: Path) -> list[tuple[int, int, int]]:
    prefix = f"{folder.resolve()}/"
    return [
        (part.rss, part.pss, part.private_clean + part.private_dirty)
        for part in process.memory_maps()
        if part.path.startswith(prefix)
    ]


def _total(parts: Iterable[tuple[int, int, int]]) -> Memory:
    return Memory(*(round(sum(sizes) / 1e6) for sizes in zip((0, 0, 0), *parts, strict=True)))

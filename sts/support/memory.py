"""How much more memory this process and its children may take."""

from contextlib import suppress
from pathlib import Path

# A container's limit, under cgroups 2 and 1.
_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_memory() -> int:
    """In bytes."""
    import psutil

    free = [psutil.virtual_memory().available]
    for path in _LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            free.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return min(free)

"""Describes the hardware behind a timing."""

import platform
import re
from pathlib import Path

from joblib import cpu_count

_VECTOR_UNITS = {"avx512_vnni": "AVX-512 and VNNI", "avx512f": "AVX-512", "avx2": "AVX2"}


def machine() -> str:
    model = re.search(r"^model name\s*: (.+)$", _facts(), re.MULTILINE)
    name = model[1] if model else platform.processor() or platform.machine()
    units = f" with {vector_units()}" if vector_units() else ""
    return f"{cpu_count()} cores of {name}{units}, Python {platform.python_version()}"


def vector_units() -> str:
    """Return the processor's widest instructions, which decide how quick the encoders are."""
    return next((title for flag, title in _VECTOR_UNITS.items() if flag in _facts()), "")


def _facts() -> str:
    listing = Path("/proc/cpuinfo")
    return listing.read_text(encoding="utf-8") if listing.exists() else ""

"""Writes that are all or nothing, so that a kill never leaves half a file under its real name."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _staging_path(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, as a rename is atomic only within one file system. The name keeps its
    # ending because some writers choose the format by it.
    return target.with_name(f".partial-{uuid.uuid4().hex[:8]}-{target.name}")


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `target` if the block ends without an error."""
    staging = _staging_path(target)
    try:
        yield staging
        staging.replace(target)
    finally:
        staging.unlink(missing_ok=True)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `target` if the block ends without an error."""
    staging = _staging_path(target)
    staging.mkdir()
    try:
        yield staging
        # A folder cannot be renamed over a full one, so the old one steps aside first.
        retired = _staging_path(target)
        if target.exists():
            target.rename(retired)
        staging.rename(target)
        shutil.rmtree(retired, ignore_errors=True)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def write_text(target: Path, text: str) -> None:
    with atomic_file(target) as staging:
        staging.write_text(text, encoding="utf-8", newline="")


def write_json(target: Path, content: object) -> None:
    write_text(target, json.dumps(content, indent=2, allow_nan=False) + "\n")

"""Checks, before any long work, that each output can be written and is not an input."""

import errno
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TextIO

from sts.data.tables.lines import semeval_name
from sts.data.tables.opening import ENDINGS, input_paths
from sts.data.tables.table import Table
from sts.data.tables.workbook import check_cell_lengths, check_row_count
from sts.errors import ConfigError, write_error
from sts.storage.atomic import check_outside_stores

_OUTPUT_ENDINGS = ENDINGS | {".json": "json", ".txt": "tsv"}
_PAGE_ENDINGS = (".html", ".htm")


def target_file(target: str | Path | None) -> Path | None:
    """Return the path of an output, or None for standard output."""
    return None if target is None or str(target) == "-" else Path(target).expanduser()


def output_format(path: Path) -> str:
    """Return the format that the ending of an output names."""
    if path.suffix.lower() not in _OUTPUT_ENDINGS or path.is_dir():
        endings = ", ".join(_OUTPUT_ENDINGS)
        raise ConfigError(f"The output {path} must be a file that ends in {endings}.")
    return _OUTPUT_ENDINGS[path.suffix.lower()]


def check_targets(targets: Mapping[str, str | None], *sources: str | None) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other.

    Args:
        targets: Each output's path, or None, by the flag that names it.
        sources: The command's inputs.
    """
    flags: dict[Path, str] = {}
    inputs = _identities(each for source in sources if source for each in _files_read(source))
    if _identities([sys.stdout]) & inputs:
        raise ConfigError("Standard output goes to the input file. Send it to another file.")
    for flag, target in targets.items():
        if path := target_file(target):
            if (other := flags.setdefault(path.resolve(), flag)) != flag:
                raise ConfigError(f"{other} and {flag} need a file each.")
            _check_target(flag, path, inputs)
        if target and flag == "--html" and (not path or path.suffix.lower() not in _PAGE_ENDINGS):
            raise ConfigError(f"{flag} needs a file that ends in .html, not {target}.")


def check_not_input(targets: Iterable[Path], sources: Iterable[str]) -> None:
    """Refuse targets that are inputs. Unlike `check_targets`, this allows any file ending."""
    inputs = _identities(chain.from_iterable(map(_files_read, sources)))
    for target in targets:
        if _identities([target]) & inputs:
            raise ConfigError(f"The output would replace the input, {target}. Choose another name.")


def _files_read(source: str) -> Iterator[Path | TextIO]:
    """Yield what an input is read from: its files, their SemEval scores, or standard input."""
    for path in input_paths(source):
        yield sys.stdin if str(path) == "-" else path
        if scores := semeval_name(path, "gs"):
            yield path.with_name(scores)


def _identities(files: Iterable[Path | TextIO]) -> set[tuple[int, int]]:
    """Return the device and inode of each regular file, which links and redirections share."""
    found = set()
    for file in files:
        with suppress(OSError, AttributeError):  # It does not exist, or is a stream in memory.
            status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                found.add((status.st_dev, status.st_ino))
    return found


def _check_target(flag: str, path: Path, inputs: set[tuple[int, int]]) -> None:
    if flag != "--html":
        output_format(path)
    check_outside_stores(path)
    if _identities([path]) & inputs:
        raise ConfigError(f"{flag} would replace the input, {path}. Choose another name.")
    above = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "")
        tempfile.TemporaryFile(dir=above).close()
    except OSError as error:
        raise write_error(path, error) from error


def check_fits(target: str | None, table: Table, whole: bool = True) -> None:
    """Refuse an xlsx target if a cell is too long, or if the `whole` table has too many rows."""
    if (path := target_file(target)) and output_format(path) == "xlsx":
        if whole:
            check_row_count(table.has_header + len(table))
        for row in table:
            check_cell_lengths(row.cells, f"{table.name}, line {row.line}")

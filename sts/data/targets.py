"""Where a table goes: to a file, whose ending gives the format, or to standard output."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sts.data.formats.opening import ENDINGS, input_paths
from sts.data.formats.workbook import check_row_count
from sts.data.table import Table
from sts.support.errors import ConfigError, write_error


def target_file(target: str | Path | None) -> Path | None:
    """None for standard output."""
    return None if target is None or str(target) == "-" else Path(target).expanduser()


def output_format(path: Path) -> str:
    format = {**ENDINGS, ".txt": "tsv"}.get(path.suffix.lower())
    if format is None or path.is_dir():
        raise ConfigError(f"The output {path} must be a file that ends in {', '.join(ENDINGS)}.")
    return format


def check_target(flag: str, target: str | None, source: str) -> None:
    """Refuse, before the long work, a file that cannot or must not be written."""
    if (path := target_file(target)) is None:
        return
    output_format(path)
    if path.exists() and any(each.exists() and each.samefile(path) for each in input_paths(source)):
        raise ConfigError(f"{flag} would replace the input, {target}. Choose another name.")
    above = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=above).close()
    except OSError as error:
        raise write_error(target, error) from error


def check_fits(target: str | None, table: Table) -> None:
    """Refuse, before the long work, a format that cannot hold all the table's rows."""
    if (path := target_file(target)) and output_format(path) == "xlsx":
        check_row_count(table.has_header + len(table))


@contextmanager
def printed_file() -> Iterator[Path]:
    """Yield a path to write UTF-8 to; it is printed if the block ends without an error."""
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        path = Path(folder, "output")
        yield path
        sys.stdout.flush()
        with path.open("rb") as written:
            # Whatever the locale, except to a stream that takes only text, as in a notebook.
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.writelines(written)
            else:
                sys.stdout.writelines(line.decode() for line in written)
        sys.stdout.flush()

"""Finds the files that a user means, tells their format, and opens them."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from sts.data.tables import lines
from sts.data.tables.decoding import TextFile, open_text
from sts.data.tables.delimited import read_delimited, sniff_delimiter
from sts.data.tables.grid import Grid
from sts.data.tables.headers import is_known_name
from sts.data.tables.jsonl import read_jsonl
from sts.data.tables.layout import Layout
from sts.data.tables.parquet import read_parquet
from sts.data.tables.workbook import read_workbook
from sts.errors import DataError, is_disk_fault

Input: TypeAlias = str | Path | Sequence[str | Path]
"""A path, `-` for standard input, or line-aligned files: as a sequence, or as `a.txt+b.txt`."""

ENDINGS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
}
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}
_UNREAD_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it, or pipe it to standard input unpacked",
    b"%PDF-": "a PDF file. Save its table as xlsx or CSV",
}


def input_paths(source: Input) -> list[Path]:
    if not isinstance(source, str | Path):
        return [Path(part).expanduser() for part in source]
    whole = Path(source).expanduser()
    parts = [Path(part).expanduser() for part in str(source).split("+")]
    return parts if not whole.exists() and parts[0].is_file() else [whole]


def input_name(source: Input) -> str:
    return " + ".join(map(_name, input_paths(source)))


@contextmanager
def open_grid(source: Input, layout: Layout, texts: int) -> Iterator[Grid]:
    paths = input_paths(source)
    if not 1 <= len(paths) <= 3:
        raise DataError("Line-aligned input is two files of texts and perhaps one of scores.")
    with ExitStack() as resources:
        try:
            files = [(_rereadable(path, resources), _name(path)) for path in paths]
            if len(files) > 1:
                grid = lines.read_aligned([open_text(*file, layout.encoding) for file in files])
            else:
                grid = _open_one(*files[0], layout, texts, resources)
        except OSError as error:
            if is_disk_fault(error):  # Of the temporary folder, and not of the input.
                raise
            place = error.filename or input_name(source)
            raise DataError(f"Cannot read {place}: {error.strerror or error}.") from error
        yield grid


def _name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def _rereadable(path: Path, resources: ExitStack) -> Path:
    """A pipe is copied to disk, so that all its rows are checked before any is used."""
    if str(path) != "-" and path.is_file():
        return path
    stream = sys.stdin.buffer if str(path) == "-" else resources.enter_context(path.open("rb"))
    copy = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="sts-")), "input")
    with copy.open("wb") as output:
        shutil.copyfileobj(stream, output)
    return copy


def _open_one(path: Path, name: str, layout: Layout, texts: int, resources: ExitStack) -> Grid:
    format = layout.format or _format_by_signature(path, name)
    if format == "xlsx":
        return read_workbook(path, name, layout.sheet, texts, resources)
    if format == "parquet":
        return read_parquet(path, name)
    file = open_text(path, name, layout.encoding)
    gold_name = lines.semeval_name(path, "gs")
    if format == "semeval" or (gold_name and not format):
        gold = path.with_name(gold_name) if gold_name else None
        found = open_text(gold, str(gold), layout.encoding) if gold and gold.is_file() else None
        return lines.read_semeval(file, found)
    format = format or ENDINGS.get(path.suffix.lower())
    if format == "jsonl" or (not format and (path.suffix == ".json" or _starts_as_json(file))):
        return read_jsonl(file)
    if format != "text" and (delimiter := _delimiter(file, format, layout, texts)):
        return read_delimited(file, delimiter)
    return lines.read_text(file, bool(layout.header))


def _format_by_signature(path: Path, name: str) -> str | None:
    with path.open("rb") as stream:
        start = stream.read(8)
    for signature, problem in _UNREAD_SIGNATURES.items():
        if start.startswith(signature):
            raise DataError(f"{name} is {problem}.")
    return next((format for mark, format in _SIGNATURES.items() if start.startswith(mark)), None)


def _first_line(file: TextFile) -> str:
    return next((line.strip() for line in islice(file.lines(), 100) if line.strip()), "")


def _starts_as_json(file: TextFile) -> bool:
    return _first_line(file).replace(" ", "").startswith(('{"', '[{"'))


def _delimiter(file: TextFile, format: str | None, layout: Layout, texts: int) -> str | None:
    """None for plain text."""
    if layout.delimiter or layout.format == "tsv":
        return layout.delimiter or "\t"
    sniffed = sniff_delimiter(file)
    if sniffed and sniffed != "\t" and not layout.columns:
        # Sentences have commas too, so where these may be prose, only a header shows columns.
        cells = _first_line(file).split(sniffed)
        may_be_prose = texts == 1 or all(cell.startswith(" ") for cell in cells[1:])
        if not format and may_be_prose and len(cells) > 1 and not any(map(is_known_name, cells)):
            return None
        if texts == 1 and len(cells) == 1 and format != "csv":
            return "\t" if format else None
    return sniffed or {"csv": ",", "tsv": "\t"}.get(format or "")

"""Reads a text file line by line, and names the line that cannot be read."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sts.data.tables.cells import HEAD_CHARACTERS, HEAD_ROWS, LONGEST_ROW, row_too_long
from sts.data.tables.layout import Layout
from sts.errors import DataError

log = logging.getLogger(__name__)

# chardet holds all that it examines in memory.
_EXAMINED_BYTES = 1 << 24
_UNDECODED = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")


@dataclass(frozen=True)
class TextFile:
    """Gives the lines of a file as often as needed. Messages call the file by `name`."""

    path: Path
    name: str
    layout: Layout
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield the lines with their endings."""
        for number, line in self.pieces(LONGEST_ROW):
            if len(line) == LONGEST_ROW:
                raise row_too_long(self.name, number)
            yield line

    def pieces(self, size: int) -> Iterator[tuple[int, str]]:
        """Yield each line with its number. A line of over `size` characters comes in pieces."""
        number = 1
        try:
            with self.path.open(encoding=self.encoding, errors="surrogateescape", newline="") as f:
                while piece := f.readline(size):
                    if "\0" in piece:
                        raise self._undecodable(f"line {number}", "Remove its NUL character")
                    if not piece.isascii() and _UNDECODED.search(piece):
                        raise self._undecodable(f"line {number}")
                    # Files that were concatenated have byte-order marks in the middle too.
                    yield number, piece if len(piece) == size else piece.removeprefix("\ufeff")
                    number += piece[-1] in "\r\n"
        except UnicodeError as error:
            raise self._undecodable(f"line {number} or soon after") from error

    def head(self) -> list[str]:
        """Return the first lines, from which the file's layout is worked out."""
        head, size = [], 0
        for line in islice(self.lines(), HEAD_ROWS):
            head.append(line[:HEAD_CHARACTERS])
            if (size := size + len(line)) > HEAD_CHARACTERS:
                break
        return head

    def _undecodable(self, place: str, remedy: str = "Save it as UTF-8") -> DataError:
        return DataError(
            f"{self.name}, {place}: this is not {self.encoding} text. "
            f"{remedy}, or name the file's encoding with {self.layout.option('encoding')}."
        )


def open_text(path: Path, name: str, layout: Layout) -> TextFile:
    """Return a text file in the encoding that `layout` names, or else that chardet finds."""
    return TextFile(path, name, layout, layout.encoding or _detect_encoding(path, name, layout))


def _detect_encoding(path: Path, name: str, layout: Layout) -> str:
    import chardet

    with path.open("rb") as stream:
        start = stream.read(_EXAMINED_BYTES + 1)  # The extra byte tells chardet that more follows.
    found = chardet.detect(
        start,
        max_bytes=_EXAMINED_BYTES,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=("hz", "utf-7"),  # Plain ASCII such as `~{ab~}` would pass for these.
        no_match_encoding=None,
    )
    # Without an answer, `TextFile.lines` names the first line that is not UTF-8.
    encoding = found["encoding"] or "utf-8"
    if encoding.startswith("utf"):
        return encoding
    text, valid = start.decode(encoding, errors="replace"), start.decode(errors="ignore")
    # chardet gives an old encoding for plain ASCII too, and for UTF-8 with a few stray bytes. That
    # would garble every accent, whereas reading it as UTF-8 names the line at fault.
    is_damaged = 0 < len(start) - len(valid.encode()) <= len(_BEYOND_ASCII.findall(valid))
    if is_damaged or not (first := _BEYOND_ASCII.search(text)):
        return "utf-8"
    example = text[max(first.start() - 20, 0) : first.end() + 20].strip()
    message = "%s is not UTF-8, and is read as %s: %r. If that looks wrong, use %s."
    log.warning(message, name, encoding, example, layout.option("encoding"))
    return encoding

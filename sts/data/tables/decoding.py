"""Reads a text file line by line, and names the line that cannot be read."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

from sts.data.tables.grid import HEAD_CHARACTERS, HEAD_ROWS, LONGEST_ROW, row_too_long
from sts.data.tables.layout import Layout
from sts.errors import DataError

log = logging.getLogger(__name__)

# chardet chooses among those that spreadsheets and editors write. A rarer one has to be named.
_ENCODINGS = (
    *(f"utf-{kind}" for kind in ("8", "8-sig", "16", "16-be", "16-le", "32", "32-be", "32-le")),
    *(f"cp{page}" for page in (850, 874, 932, 949, *range(1250, 1259))),
    *(f"iso8859-{part}" for part in (1, 2, 5, 9)),
    *("ascii", "big5hkscs", "euc_jis_2004", "gb18030", "koi8-r", "mac-roman"),
)
_BLOCK_BYTES = 256
_SAMPLE_BLOCKS = 1024
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class TextFile:
    """Gives the lines of a file as often as needed. Messages call it by `name`."""

    path: Path
    name: str
    layout: Layout
    encoding: str
    newline: str

    def lines(self) -> Iterator[str]:
        """Yield the lines with their endings."""
        for number, line in self.pieces(LONGEST_ROW):
            if len(line) == LONGEST_ROW:
                raise row_too_long(self.name, number)
            yield line

    def head(self) -> list[str]:
        """Return the first lines, from which the file's layout is worked out."""
        head, size = [], 0
        for line in islice(self.lines(), HEAD_ROWS):
            head.append(line[:HEAD_CHARACTERS])
            if (size := size + len(line)) > HEAD_CHARACTERS:
                break
        return head

    def pieces(self, size: int) -> Iterator[tuple[int, str]]:
        """Yield each line with its number. One of over `size` characters comes in pieces."""
        number = 1
        try:
            with self.path.open(
                encoding=self.encoding, errors="surrogateescape", newline=self.newline
            ) as stream:
                while piece := stream.readline(size):
                    if "\0" in piece:
                        raise self._undecodable(f"line {number}", "Remove its NUL character")
                    if not piece.isascii() and _UNDECODED.search(piece):
                        raise self._undecodable(f"line {number}")
                    # Files that were joined end to end have byte-order marks in the middle too.
                    yield number, piece if len(piece) == size else piece.removeprefix("\ufeff")
                    number += piece[-1] in "\r\n"
        except UnicodeError as error:
            raise self._undecodable(f"line {number} or soon after") from error

    def _undecodable(self, place: str, remedy: str = "Save it as UTF-8") -> DataError:
        return DataError(
            f"{self.name}, {place}: this is not {self.encoding} text. "
            f"{remedy}, or name the file's encoding with {self.layout.option('encoding')}."
        )


def open_text(path: Path, name: str, layout: Layout) -> TextFile:
    """Return a text file in the encoding that `layout` names, or else that chardet finds."""
    encoding = layout.encoding or _detect_encoding(path, name, layout)
    with path.open("rb") as stream:
        start = stream.read(_SAMPLE_BLOCKS * _BLOCK_BYTES).decode(encoding, errors="replace")
    return TextFile(path, name, layout, encoding, _newline(start))


def _detect_encoding(path: Path, name: str, layout: Layout) -> str:
    import chardet

    # Plain ASCII tells nothing, and a file's only accent may be on its last line.
    with path.open("rb") as stream:
        blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
        telling = dropwhile(lambda block: block.isascii() and 0 not in block, blocks)
        sample = b"".join(islice(telling, _SAMPLE_BLOCKS))
    encoding = chardet.detect(
        sample, include_encodings=_ENCODINGS, prefer_superset=True, compat_names=False
    )["encoding"]
    if encoding is None:
        raise DataError(
            f"{name} is not text, a workbook or a Parquet file. If it is text, name its encoding "
            f"with {layout.option('encoding')}."
        )
    example = re.search(r".{0,20}[^\0-\x7f].{0,20}", sample.decode(encoding, errors="replace"))
    if example and not encoding.startswith("utf"):
        if _is_damaged_utf8(sample):
            return "utf-8"  # No one encoding reads it rightly, and reading names the bad line.
        message = "%s is not UTF-8, and is read as %s: %r. If that looks wrong, use %s."
        log.warning(message, name, encoding, example[0].strip(), layout.option("encoding"))
    return encoding


def _is_damaged_utf8(sample: bytes) -> bool:
    """Return whether at least half of the characters beyond ASCII are valid UTF-8."""
    text = sample.decode(errors="surrogateescape")
    return 2 * len(_UNDECODED.findall(text)) <= sum(not character.isascii() for character in text)


def _newline(start: str) -> str:
    """Return `open`'s argument: a lone carriage return ends lines only if little else does."""
    unquoted = re.sub(r'"[^"]*("|$)', "", start)  # The breaks within cells may be of another kind.
    sample = unquoted if "\r" in unquoted or "\n" in unquoted else start
    return "" if sample.count("\r") > 2 * sample.count("\n") else "\n"

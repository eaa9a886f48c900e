"""Works out a text file's encoding, and reads its lines."""

import codecs
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sts.data.tables.layout import option
from sts.errors import DataError

log = logging.getLogger(__name__)

_HEAD_BYTES = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# Western languages have an accent here and there. Whole words of them are another alphabet.
_FOREIGN_WORD = re.compile("[\udca1-\udcff]{4}")
_DECODED_NON_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str
    newline: str

    def lines(self) -> Iterator[str]:
        """The lines with their endings."""
        number = 0
        try:
            with self.path.open(
                encoding=self.encoding, errors="surrogateescape", newline=self.newline
            ) as stream:
                for number, line in enumerate(stream, 1):
                    if "\0" in line:
                        raise self._undecodable(f"line {number}, which holds a NUL character")
                    if not line.isascii() and _UNDECODED.search(line):
                        raise self._undecodable(f"line {number}")
                    # Files that were joined end to end have marks in the middle too.
                    yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise self._undecodable(f"after line {number}") from error

    def _undecodable(self, place: str) -> DataError:
        return DataError(
            f"{self.name}, {place}: this is not {self.encoding} text. "
            f"Save the file as UTF-8, or name its encoding with {option('encoding')}."
        )


def open_text(path: Path, name: str, encoding: str | None) -> TextFile:
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    encoding = encoding or _marked_encoding(head) or _byte_encoding(path, name)
    return TextFile(path, name, encoding, _newline(head.decode(encoding, errors="replace")))


def _newline(start: str) -> str:
    """A lone carriage return ends lines only in a file that uses hardly anything else."""
    unquoted = re.sub(r'"[^"]*("|$)', "", start)  # The breaks within cells may be of another kind.
    sample = unquoted if "\r" in unquoted or "\n" in unquoted else start
    return "" if sample.count("\r") > 2 * sample.count("\n") else "\n"


def _marked_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _byte_encoding(path: Path, name: str) -> str:
    """The whole file is scanned, as its only accent may be on its last line."""
    undecoded = decoded = foreign = False
    with path.open(encoding="utf-8", errors="surrogateescape") as stream:
        while block := stream.read(_HEAD_BYTES):
            if not block.isascii():
                undecoded |= bool(_UNDECODED.search(block))
                decoded |= bool(_DECODED_NON_ASCII.search(block))
                foreign |= bool(_FOREIGN_WORD.search(block))
    if not undecoded or decoded or foreign:
        return "utf-8"  # If it is not, reading names the first line that shows it.
    log.warning(
        "%s is not UTF-8, so it is read as Windows-1252. If that is wrong, use %s.",
        name,
        option("encoding"),
    )
    return "cp1252"

"""What a user can say about a file. Whatever is left unsaid is worked out from its content."""

import codecs
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import UnionType
from typing import TypeAlias

from sts.data.pairs import Scale
from sts.errors import ConfigError

Column: TypeAlias = str | int
"""A name from the header, or a 1-based position."""

FORMATS = ("csv", "tsv", "jsonl", "xlsx", "parquet", "semeval", "text")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "comma": ","}
_KINDS: dict[str, tuple[type | UnionType, str]] = {
    "columns": (Sequence | int | None, "a list of names or positions"),
    **dict.fromkeys(("label", "group", "sheet"), (str | int | None, "one name or position")),
    **dict.fromkeys(("format", "delimiter", "encoding", "decimal"), (str | None, "text")),
    "max_characters": (int | float, "a number"),
    "header": (int | None, "true or false"),
}


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...] = ()
    """The columns of text."""
    label: Column | None = None
    scale: Scale | None = None
    group: Column | None = None
    max_characters: int = 10_000
    format: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for field, (kinds, wanted) in _KINDS.items():
            value = getattr(self, field)
            if not isinstance(value, kinds):
                raise ConfigError(f"{option(field)} must be {wanted}, not {value!r}.")
        # Values come from flags and from YAML, so lists and spelt-out forms are welcome.
        columns = [self.columns] if isinstance(self.columns, str | int) else self.columns or ()
        settled = {
            "columns": tuple(columns),
            "scale": None if self.scale is None else parse_scale(self.scale),
            "delimiter": _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter),
            "decimal": _DECIMAL_NAMES.get(self.decimal or "", self.decimal),
        }
        for field, value in settled.items():
            object.__setattr__(self, field, value)
        if self.format not in (None, *FORMATS):
            raise ConfigError(f"The format {self.format!r} is not one of {', '.join(FORMATS)}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise ConfigError(f"The delimiter is one character or `tab`, not {self.delimiter!r}.")
        if self.decimal not in (None, ".", ","):
            raise ConfigError(f"The decimal mark is `point` or `comma`, not {self.decimal!r}.")
        if self.max_characters < 1:
            raise ConfigError(f"max_characters must be positive, not {self.max_characters}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise ConfigError(f"There is no text encoding {self.encoding!r}.") from None


def parse_scale(given: object) -> Scale:
    """A scale from text such as `0-5`, `-1..1` or `1,5`, or from two numbers."""
    ends = given
    if isinstance(given, str):
        number = r"(-?\d+(?:\.\d+)?)"
        match = re.fullmatch(rf"\s*{number}\s*(?:-|–|\.\.|,|:|to)\s*{number}\s*", given)
        ends = match.groups() if match else ()
    try:
        low, high = map(float, ends)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise ConfigError(f"A scale is a low and a high score, such as 0-5, not {given!r}.")
    return Scale(low, high)


def option(field: str) -> str:
    """How a message names the two ways to set a field of `Layout`."""
    return f"--{field.replace('_', '-')} (data.{field} in a run)"


DEFAULT_LAYOUT = Layout()

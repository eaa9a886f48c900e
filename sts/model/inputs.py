"""Turns what Python users hold into pairs of texts, or says why it is none."""

import logging
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from numbers import Real
from typing import Any, TypeAlias, cast

from sts.data.pairs import Pair
from sts.data.tables.chats import cell_text, is_chat
from sts.errors import DataError

log = logging.getLogger(__name__)

# None stands for a missing text.
GivenPair: TypeAlias = tuple[str | None, str | None]

_ROWS_TO_INSPECT = 200
# These can be iterated over, but would give characters, bytes, keys or items in no order.
_NOT_SEQUENCES = (str, bytes, bytearray, memoryview, Mapping, set, frozenset)


def checked_pairs(pairs: Any, max_characters: int) -> Iterator[GivenPair]:
    """Yield the texts of a sequence of pairs, a data frame or records, as they are asked for."""
    for number, row in enumerate(_rows(pairs), start=1):
        # Most pairs are plain, and millions of them should not wait for the full inspection.
        is_plain = type(row) in (tuple, list)
        values = row if is_plain else tuple(islice(row, 3)) if is_sequence(row) else ()
        if len(values) != 2:
            raise DataError(
                f"Pair {number} is not two texts: {reprlib.repr(row)}. "
                "Give pairs as [(first, second), ...]."
            )
        yield _text(values[0], number, max_characters), _text(values[1], number, max_characters)


def checked_texts(texts: Any, max_characters: int) -> list[str | None]:
    """Return the items of a list, array or series of texts, with None for a missing one."""
    if not is_sequence(texts):
        raise DataError(f"Give texts as a list, an array or a series, not {described(texts)}.")
    return [_text(text, number, max_characters, "Row") for number, text in enumerate(texts, 1)]


def complete(pairs: Sequence[GivenPair]) -> tuple[list[int], list[Pair]]:
    """Return the positions of the pairs that have both their texts, and those pairs."""
    positions = [position for position, pair in enumerate(pairs) if None not in pair]
    return positions, cast("list[Pair]", [pairs[position] for position in positions])


def pairs_from_arguments(first: Any, second: Any) -> tuple[Any, bool]:
    """Return the pairs that the arguments of `similarity` stand for, and whether it is just one.

    `second` is `...` if it was not given. One text beside a sequence is paired with each item.
    """
    if second is ...:
        is_pair = isinstance(first, tuple | list) and len(first) == 2 and all(map(_is_text, first))
        return ([first], True) if is_pair else (first, False)
    if not is_sequence(first) and not is_sequence(second):
        return [(first, second)], True
    if isinstance(first, str):
        return ((first, each) for each in second), False
    if isinstance(second, str):
        return ((each, second) for each in first), False
    if not (is_sequence(first) and is_sequence(second)):
        raise DataError(
            "Give two texts, a sequence of texts and one text, or two equally long sequences, not "
            f"{described(first)} and {described(second)}."
        )
    firsts, seconds = list(first), list(second)
    if len(firsts) != len(seconds):
        raise DataError(
            f"The sequences must be equally long, and have {len(firsts):,} and {len(seconds):,} "
            "texts."
        )
    return zip(firsts, seconds, strict=True), False


def _rows(pairs: Any) -> Iterable[Any]:
    """Return rows that should each hold two texts. Of named columns, those of text are chosen."""
    if hasattr(pairs, "to_pandas"):  # Polars and Arrow would iterate over columns.
        pairs = pairs.to_pandas()
    if hasattr(pairs, "itertuples"):
        head = list(pairs.head(_ROWS_TO_INSPECT).itertuples(index=False, name=None))
        first, second = _text_columns(list(pairs.columns), head)
        return zip(pairs.iloc[:, first], pairs.iloc[:, second], strict=True)
    if not is_sequence(pairs):
        raise DataError(
            "Give pairs of texts as a list, an array, a data frame or a list of records, not "
            f"{described(pairs)}."
        )
    rows = iter(pairs)
    head = list(islice(rows, 1))
    if not head or _as_record(head[0]) is None:
        return chain(head, rows)
    return _record_texts(chain(head, rows))


def _record_texts(rows: Iterator[Any]) -> Iterator[tuple[Any, Any]]:
    head = list(islice(rows, _ROWS_TO_INSPECT))
    records = [_as_record(row) or {} for row in head]
    names = list(dict.fromkeys(name for record in records for name in record))
    cells = [[record.get(name) for name in names] for record in records]
    first, second = (names[position] for position in _text_columns(names, cells))
    for number, row in enumerate(chain(head, rows), start=1):
        record = _as_record(row) or {}
        if first not in record and second not in record:
            raise DataError(
                f"Pair {number} is not a record with {first!r} and {second!r}: {reprlib.repr(row)}."
            )
        yield record.get(first), record.get(second)


def _as_record(row: Any) -> Mapping[Any, Any] | None:
    """Return the values by name of a dictionary, a row of a table or a wide named tuple."""
    if isinstance(row, Mapping):
        return row
    if names := getattr(getattr(row, "dtype", None), "names", None):
        return dict(zip(names, row, strict=True))
    # Two values in order are a pair, whatever they are called.
    if len(getattr(row, "_fields", ())) > 2:
        return dict(zip(row._fields, row, strict=True))
    return dict(row) if hasattr(row, "keys") and len(row.keys()) > 2 else None


def _text_columns(names: Sequence[Any], rows: Sequence[Sequence[Any]]) -> tuple[int, int]:
    """Return the positions of the two columns of text, which are found as those of a file are."""
    from sts.data.tables.columns import Profile, find_texts
    from sts.data.tables.headers import SCORE_WORDS
    from sts.data.tables.layout import DEFAULT_LAYOUT

    columns = [
        Profile(at, str(name), [str(row[at])[:1_000] for row in rows if not is_missing(row[at])])
        for at, name in enumerate(names)
    ]
    labels = [each for each in columns if each.is_named_for(SCORE_WORDS) and not each.is_prose]
    if len(columns) == 2 and not labels and not any(column.is_id for column in columns):
        return 0, 1
    try:
        first, second = find_texts(columns, 2, DEFAULT_LAYOUT, "")
    except DataError:
        raise DataError(
            f"Cannot tell which two columns hold the texts, among {', '.join(map(repr, names))}. "
            "Pair them yourself, as zip(frame['a'], frame['b']) or "
            "[(row['a'], row['b']) for row in records]."
        ) from None
    # Python shows only warnings unless told otherwise, and passing over words deserves one.
    passed_over = any(each.is_wordy for each in columns if each not in (first, second))
    level = logging.WARNING if passed_over else logging.INFO
    log.log(level, "Taking the texts from the columns %s and %s.", first, second)
    return first.position, second.position


def _text(value: Any, number: int, max_characters: int, item: str = "Pair") -> str | None:
    if not isinstance(value, str):
        if is_missing(value):
            return None
        if not is_chat(value):
            raise DataError(f"{item} {number} has {described(value)} where a text is due.")
        value = cell_text(value)
    if len(value) > max_characters:
        raise DataError(
            f"{item} {number} has a text of {len(value):,} characters; "
            f"the limit (max_characters) is {max_characters:,}."
        )
    return value


def is_sequence(value: Any) -> bool:
    """Tell whether a value holds several items in order, as a text or a table does not."""
    is_table = hasattr(value, "columns")  # It would give its columns' names.
    is_scalar = getattr(value, "ndim", None) == 0
    is_iterable = isinstance(value, Iterable) and not isinstance(value, _NOT_SEQUENCES)
    return is_iterable and not is_table and not is_scalar


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or is_missing(value)


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN or one of the missing values of pandas."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def described(value: Any) -> str:
    """Return what a message calls a value of the wrong kind."""
    kind = type(value).__name__
    return f"the {kind}" if getattr(value, "ndim", 0) else f"the {kind} {reprlib.repr(value)}"

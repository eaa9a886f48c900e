"""Says what two records differ in, and recognises rows that look like records."""

import re
from collections.abc import Sequence
from statistics import fmean

from rapidfuzz.distance import Indel

from sts.data.pairs import Pair
from sts.text.frozen.words import STOP_WORDS
from sts.verdict.comparison import TermComparison
from sts.verdict.description import describe

_FIELDS_SHOWN, _ROWS_EXAMINED = 2, 1_000
_WORDS_OF_A_SHORT_FIELD, _MOST_FUNCTION_WORDS = 4, 0.1
_LONG_NUMBER = re.compile(r"\b\d{3,}\b")


def differing_fields(columns: Sequence[Pair], names: Sequence[str] = ()) -> str:
    """Quote the fields in which two records are least alike, such as `zip: 4127 / 4172`."""
    ranked = sorted(
        zip(columns, names or [""] * len(columns), strict=True),
        key=lambda own: (
            not all(own[0]),
            Indel.normalized_similarity(*own[0], processor=str.lower),
        ),
    )
    quotes = ((name, describe(TermComparison(pair, False))) for pair, name in ranked)
    said = [f"{name}: {words}" if name else words for name, words in quotes if words]
    return "; ".join(said[:_FIELDS_SHOWN])


def look_like_records(texts: Sequence[str], fields: Sequence[Sequence[str]]) -> bool:
    """Tell whether rows have several short fields, or are mostly names and numbers."""
    columns = (
        [len(cell.split()) for cell in own] for own in zip(*fields[:_ROWS_EXAMINED], strict=True)
    )
    if sum(0 < fmean(own) <= _WORDS_OF_A_SHORT_FIELD for own in columns) > 1:
        return True
    examined = [text for text in texts[:_ROWS_EXAMINED] if text.strip()]
    return 2 * sum(map(_is_record, examined)) > len(examined)


def _is_record(text: str) -> bool:
    words = text.split()
    is_terse = sum(word in STOP_WORDS for word in words) <= _MOST_FUNCTION_WORDS * len(words)
    is_named = all(not word[0].islower() for word in words) or _LONG_NUMBER.search(text)
    return len(words) > 1 and is_terse and bool(is_named) and not text.rstrip().endswith(("?", "!"))

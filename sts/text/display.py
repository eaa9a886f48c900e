"""Makes users' text and scores fit to show."""

import re

# What would move the cursor, recolour or reorder a terminal's line, or cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_SHOWN = 200
_DECIMALS = 4


def printable(text: str) -> str:
    """Spell out control characters, so that the text cannot act on the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def rounded(score: float) -> float:
    """Round a score as results show it."""
    return round(score, _DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.


def one_line(text: str) -> str:
    """Return the text as one line, cut to a length that suits a table's cell."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_SHOWN else f"{line[:_LONGEST_SHOWN]}..."

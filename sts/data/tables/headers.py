"""What columns are commonly called, and which row of a table is its header."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median

from sts.data.tables.grid import Record, as_text, is_blank, is_missing, is_number, is_score
from sts.data.tables.layout import Layout
from sts.errors import DataError


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TEXT_WORDS = _words(
    "text texts sentence sent string question answer response reference ref hypothesis hyp premise "
    "source src target tgt translation mt query title description body message content summary "
    "original candidate solution phrase word ticket headline caption left right first second"
)
SCORE_WORDS = _words(
    "score scores label gold gs similarity sim relatedness rating grade mark marks points quality "
    "duplicate paraphrase"
)
_ID_WORDS = _words("id ids idx index uid uuid guid qid key row line nr no number unnamed")
_OTHER_WORDS = _words("a b s q name group genre date year category comment notes")
_KNOWN_WORDS = TEXT_WORDS | SCORE_WORDS | _ID_WORDS | _OTHER_WORDS
_FILLERS = _words("is pair student model human item")

_MOST_TITLE_ROWS = 20


def name_words(name: str) -> list[str]:
    """`#1 String`, `pairID` and `sentence_A` as lower-case words and numbers."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def is_id_name(name: str) -> bool:
    words = [word for word in name_words(name) if not word.isdigit()]
    return name.strip() == "#" or bool(words and {words[0], words[-1]} & _ID_WORDS)


def is_known_name(name: str) -> bool:
    words = {word for word in name_words(name) if not word.isdigit()} - _FILLERS
    return bool(words) and words <= _KNOWN_WORDS and not _ends_a_sentence(name)


def find_header(head: Sequence[Record], layout: Layout, texts: int, name: str) -> int | None:
    """The header's position among the first non-blank rows. What is above it is a title."""
    if layout.header is False:
        return None
    rows = [[as_text(cell).strip() for cell in cells] for _, cells in head]
    labels = layout.label if isinstance(layout.label, tuple) else (layout.label,)
    asked = (*layout.columns, *labels, layout.group)
    given = {tuple(name_words(each)) for each in asked if isinstance(each, str)}
    given -= {words for words in given if "".join(words).isdigit()}
    filled = [sum(not is_blank(cell) for cell in row) for row in rows]
    # A header fills more cells than any title above it.
    candidates = [
        position
        for position, count in enumerate(filled[:_MOST_TITLE_ROWS])
        if count > max(filled[:position], default=0) and count >= min(texts, max(filled))
    ]
    known = {
        position: sum(is_known_name(c) or tuple(name_words(c)) in given for c in rows[position])
        for position in candidates
        if not any(map(is_number, rows[position]))
    }
    if named := [position for position in known if known[position] * 2 >= filled[position]]:
        return max(named, key=known.__getitem__)
    first = next((each for each in candidates if filled[each] >= median(filled[each:])), 0)
    if first in candidates[1:]:
        above = candidates[candidates.index(first) - 1]
        # A header that leaves a column unnamed fills fewer cells than its rows, as a title does.
        is_data = any(is_score(cell) or _is_sentence(cell) for cell in rows[first])
        if is_data and (layout.header or _leaves_index_unnamed(rows[above], rows[first])):
            first = above
    verdict = layout.header or _is_header(rows[first], rows[first + 1 :], bool(given))
    if verdict is None:
        raise DataError(
            f"{name}, line {head[first][0]}: cannot tell whether {' | '.join(rows[first])!r} is a "
            f"header or data. Say so with {layout.option('header', True)} or "
            f"{layout.option('header', False)}."
        )
    return first if verdict else None


def _leaves_index_unnamed(row: list[str], below: list[str]) -> bool:
    """As pandas and R do."""
    return len(row) == len(below) and not row[0] and all(row[1:]) and below[0].isdecimal()


def _is_header(row: list[str], below: list[list[str]], names_given: bool) -> bool | None:
    if names_given:
        return True
    if any(map(is_score, row)):
        return False
    has_sentence = any(map(_is_sentence, row))
    longer_below = False
    for position, cell in enumerate(row):
        column = [cells[position] for cells in below if position < len(cells) and cells[position]]
        if not column or is_missing(cell):
            continue
        if sum(map(is_score, column)) > 0.8 * len(column):
            # A word above numbers names them. Beside sentences, it may be a mistyped score.
            return None if has_sentence else True
        longer_below |= median(len(text.split()) for text in column) >= len(cell.split()) + 3
    if has_sentence:
        return False
    return True if longer_below else None


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 3 or _ends_a_sentence(text)


def _ends_a_sentence(text: str) -> bool:
    return text.rstrip().endswith((".", "!", "?", "。", "！", "？"))

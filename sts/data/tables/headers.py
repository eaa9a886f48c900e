"""Knows what columns are commonly called, and finds the row of a table that is its header."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeAlias

from sts.data.tables.cells import is_missing, is_number, is_score
from sts.data.tables.layout import Layout
from sts.errors import DataError


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


SURE_TEXT_WORDS = _words("text texts sentence answer response reply hypothesis premise")
TEXT_WORDS = SURE_TEXT_WORDS | _words(
    "sent string question reference ref hyp source src target tgt translation mt query title "
    "description body message content summary original candidate solution phrase word ticket "
    "headline caption left right first second"
)
SCORE_WORDS = _words(
    "score scores label gold gs similarity sim relatedness rating grade mark marks points quality "
    "duplicate paraphrase"
)
AUTHOR_WORDS = _words(
    "name surname student pupil learner participant respondent author user username email "
    "timestamp date requester reporter assignee vorname nachname schüler nom prénom élève nombre "
    "alumno estudiante nome aluno"
)
"""Columns of these names tell who wrote a text and when."""

_ID_WORDS = _words("id ids idx index uid uuid guid qid key row line nr no number unnamed")
_OTHER_WORDS = _words("a b s q group genre year category comment comments notes feedback review")
_KNOWN_WORDS = TEXT_WORDS | SCORE_WORDS | AUTHOR_WORDS | _ID_WORDS | _OTHER_WORDS
_FILLERS = _words("is pair student model human item address correct expected given your")

_Head: TypeAlias = Sequence[tuple[int, list[str]]]
_MOST_TITLE_ROWS = 20
_ADDRESS_OR_DATE = re.compile(
    r"\S+@\S+\.\w+|https?://\S+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(\b|T).{0,24}"
)
# The header of a form's export holds its questions. Questions tend to say "you", while answers and
# requests for help tend to say "I".
_PROMPT = re.compile(
    r".*[?？:]|(q\d+\W+)?(please |briefly )?"
    r"(explain|describe|define|discuss|summari[sz]e|tell us|list|give|write|translate)\b.*",
    re.IGNORECASE | re.DOTALL,
)
# Qualtrics, SurveyMonkey and Canvas describe the columns in one or two more rows.
_SUBHEADING = re.compile(r'Response ID|\{"ImportId":.*|Open-Ended Response| +Points Possible')
_DIGIT = re.compile(r"\d")
_READER = re.compile(r"\b([Yy]our|(?<![Tt]hank )you|us)\b")
_WRITER = re.compile(r"\b(I|[Mm]y)\b")


def name_words(name: str) -> list[str]:
    """Split a name such as `#1 String`, `pairID` or `sentence_A` into lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def is_id_name(name: str) -> bool:
    """Return whether a name is that of a column of ids."""
    words = [word for word in name_words(name) if not word.isdigit()]
    return name.strip() == "#" or bool(words and {words[0], words[-1]} & _ID_WORDS)


def is_known_name(name: str) -> bool:
    """Return whether a name is made up of words that are usual in the names of columns."""
    words = {word for word in name_words(name) if not word.isdigit()}
    is_usual = bool(words & _KNOWN_WORDS) and words <= _KNOWN_WORDS | _FILLERS
    return is_usual and not ends_a_sentence(name)


def is_column_name(cell: str, layout: Layout) -> bool:
    """Return whether a cell holds a usual name of a column, or one that the user has asked for."""
    return is_known_name(cell) or name_words(cell) in _names_asked_for(layout)


def is_address_or_date(text: str) -> bool:
    """Return whether a cell holds an e-mail address, a URL or a date."""
    return _ADDRESS_OR_DATE.fullmatch(text) is not None


def is_sentence(text: str) -> bool:
    """Return whether a cell is more likely a text than the name of a column."""
    return len(text.split()) > 3 or len(text) > 100 or ends_a_sentence(text)


def ends_a_sentence(text: str) -> bool:
    """Return whether a text ends in a full stop, a question mark or an exclamation mark."""
    return text.rstrip().endswith((".", "!", "?", "。", "！", "？"))


def find_header(head: _Head, layout: Layout, texts: int, name: str) -> int | None:
    """Return the header's position among the first rows that are not blank, if there is a header.

    What is above the header is a title.

    Raises:
        DataError: If the row that may be the header may also be data.
    """
    if layout.header is False:
        return None
    rows = [[cell.strip() for cell in cells] for _, cells in head]
    below_title = _row_below_wide_title(head, layout)
    if below_title and _row_of_names(rows[below_title:], layout, texts) == 0:
        return below_title
    if (named := _row_of_names(rows, layout, texts)) is not None:
        return named
    first = _first_full_row(rows, layout, texts)
    if not first and below_title:
        return below_title
    if layout.header or _names_asked_for(layout):
        return first
    verdict = _is_header(rows[first], rows[first + 1 :])
    if verdict is None:
        raise DataError(
            f"{name}, line {head[first][0]}: cannot tell whether {' | '.join(rows[first])!r} is a "
            f"header or data. Say so with {layout.option('header', True)} or "
            f"{layout.option('header', False)}."
        )
    return first if verdict else None


def header_end(head: _Head, start: int) -> int:
    """Return the last line of the header that is at position `start` among the first rows."""
    more = (
        line for line, row in head[start + 1 : start + 3] if any(map(_SUBHEADING.fullmatch, row))
    )
    return max(more, default=head[start][0])


def _names_asked_for(layout: Layout) -> list[list[str]]:
    labels = layout.label if isinstance(layout.label, tuple) else (layout.label,)
    asked = (*layout.columns, *labels, layout.group)
    names = [name_words(each) for each in asked if isinstance(each, str)]
    return [words for words in names if words and not "".join(words).isdigit()]


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _widening_rows(rows: Sequence[list[str]], texts: int) -> list[int]:
    """Return the first rows that could hold the texts, and fill more cells than any row above."""
    filled = list(map(_filled, rows))
    return [
        position
        for position, count in enumerate(filled[:_MOST_TITLE_ROWS])
        if count > max(filled[:position], default=0) and count >= min(texts, max(filled))
    ]


def _row_below_wide_title(head: _Head, layout: Layout) -> int | None:
    """Return the header's position below a title that its own commas make as wide as the table.

    Such a title is set off by a blank line, or alone has spaces after its commas.
    """
    rows = [[cell.strip() for cell in cells] for _, cells in head]
    for position in range(1, min(4, len(head) - 1)):
        (line_above, above), (line, cells) = head[position - 1], head[position]
        if sum(map(ends_a_sentence, above)) > 1:
            break
        is_spaced = any(c[:1] == " " for c in above[1:]) and not any(c[:1] == " " for c in cells)
        verdict = _is_header(rows[position], rows[position + 1 :])
        if is_spaced and verdict is None and layout.header:
            return position
        if verdict and (is_spaced or line > line_above + 1):
            return position
    return None


def _row_of_names(rows: Sequence[list[str]], layout: Layout, texts: int) -> int | None:
    """Return the position of the row that is most clearly made up of names of columns."""
    widening, found, most = _widening_rows(rows, texts), None, 0
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = [cell for cell in row if is_column_name(cell, layout)]
        # Two names such as `Sentence 1` outweigh a wider title, and raters or years in the header.
        sure = {cell for cell in names if not SURE_TEXT_WORDS.isdisjoint(name_words(cell))}
        has_number = any(map(is_number, row))
        is_named = position in widening and not has_number and 2 * len(names) >= _filled(row)
        is_sure = found is None and len(sure) >= 2 and not (position and has_number)
        if (is_named or is_sure) and len(names) > most:
            found, most = position, len(names)
    return found


def _first_full_row(rows: Sequence[list[str]], layout: Layout, texts: int) -> int:
    """Return the position of the first row below any title that is narrower than the table."""
    widening = _widening_rows(rows, texts)
    full = (each for each in widening if _filled(rows[each]) >= median(map(_filled, rows[each:])))
    first = next(full, 0)
    if first in widening[1:] and any(is_score(cell) or is_sentence(cell) for cell in rows[first]):
        # A header that leaves a column unnamed fills fewer cells than its rows, as a title does.
        above = widening[widening.index(first) - 1]
        if layout.header or _leaves_index_unnamed(rows[above], rows[first]):
            return above
    return first


def _leaves_index_unnamed(row: list[str], below: list[str]) -> bool:
    """Return whether a row names all but a column of row numbers, as pandas and R write them."""
    names = row[1:] if not row[0] else row
    return len(names) == len(below) - 1 and all(names) and below[0].isdecimal()


def _is_header(row: list[str], below: Sequence[list[str]]) -> bool | None:
    """Return whether a row is a header, going by how it differs from those below. None is doubt."""
    filled = [cell for cell in row if cell]
    if (len(filled) > 1 or row[-1]) and filled == list(map(str, range(len(filled)))):
        return True  # pandas numbers the columns that have no names.
    if any(is_score(cell) or is_address_or_date(cell) for cell in row):
        return False
    columns = [
        (cell, column)
        for at, cell in enumerate(row)
        if not is_missing(cell)
        and (column := [cells[at] for cells in below if at < len(cells) and cells[at]])
    ]
    if any(_mostly(is_address_or_date, column) for _, column in columns):
        return True
    has_sentence = any(map(is_sentence, row))
    if above_scores := [cell for cell, column in columns if _mostly(is_score, column)]:
        # A word above numbers names them. Beside sentences, it may be a mistyped score.
        return True if not has_sentence or any(map(is_known_name, above_scores)) else None
    if has_sentence:
        # Short phrases are also odd in the only row without full stops.
        cells_below = [text for _, column in columns for text in column]
        is_bare = all(len(cell.split()) < 7 and not ends_a_sentence(cell) for cell in row)
        is_odd = is_bare and len(cells_below) > 3 and all(map(ends_a_sentence, cells_below))
        may_name = not any(map(_WRITER.search, row)) and any(_may_name(*each) for each in columns)
        return None if is_odd or may_name else False
    is_shorter = (median(len(t.split()) for t in c) >= len(cell.split()) + 3 for cell, c in columns)
    return True if any(is_shorter) else None


def _may_name(cell: str, column: Sequence[str]) -> bool:
    """Return whether a sentence differs from the cells below it as a column's heading would."""
    if _READER.search(cell) and not cell.endswith((".", "!")):
        return not _mostly(lambda text: bool(_READER.search(text)), column)
    if _PROMPT.fullmatch(cell):
        return _mostly(lambda text: not _PROMPT.fullmatch(text), column)
    if not is_sentence(cell) and not _DIGIT.search(cell) and all(map(_DIGIT.search, column)):
        return True  # Below it are dates or ids, in a form of their own.
    if is_known_name(cell):
        return not any(map(is_known_name, column))
    names_text = not SURE_TEXT_WORDS.isdisjoint(name_words(cell)) and not ends_a_sentence(cell)
    return names_text and _mostly(ends_a_sentence, column)


def _mostly(test: Callable[[str], bool], column: Sequence[str]) -> bool:
    return sum(map(test, column)) > 0.8 * len(column)

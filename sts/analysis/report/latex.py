"""This module sets a table in LaTeX so that it fits a page, with booktabs and tabularx alone.

Scaling a table down would soon make it unreadable. Instead its texts wrap, its type gets a little
smaller, and what is still too wide or too long goes on in a further float. Lengths are in em.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# The narrowest line that the `article` class has in each size of type, and a column of two.
_LINE = {r"\small": 35.0, r"\footnotesize": 38.5, r"\scriptsize": 42.0}
_HALF_LINE = 21.0
_LINES_ON_A_PAGE = {r"\small": 39, r"\footnotesize": 44, r"\scriptsize": 55}
_CAPTION_ON_A_PAGE = 1100  # How much text in a caption would fill the page.
_GAP = 0.8
_NARROWEST_TEXT = 7.0
_HEADER_CHARACTERS = 11
_LONGEST_CELL, _LONGEST_CAPTION = 300, 1300
_FLOATS_IN_A_ROW = 10  # LaTeX stops with an error if too many wait for a page.

# Computer Modern's widths, rounded up. Times is narrower.
_WIDTHS = {
    character: width
    for characters, width in (
        (" ijl.,:;!'[]|", 0.31),
        ("frstI()-_", 0.39),
        ("0123456789acegoz/*", 0.5),
        ("bdhknpquvxyJS", 0.56),
        ("ABCDEFGHKLNOPQRTUVXYZw+<>=±&", 0.78),
    )
    for character in characters
}
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # Options of the `\\` before them.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
        "§": r"$\mathsection$",
    }
)
# What pdfLaTeX can set with no font package: these signs, and letters with one of these accents.
_SIGNS = "ßæÆœŒøØłŁ¡¿£€°…\u2013\u2014\u2018\u2019\u201c\u201d\u00a0"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_UNBREAKABLE = re.compile(r"[^\s,=/_]{0,9}[,=/_]|\S{1,10}")


class Shown(NamedTuple):
    """A cell as it is shown: its text, whether that is bold, and the marks raised after it."""

    text: str
    bold: bool = False
    marks: str = ""


class _Column(NamedTuple):
    name: str
    cells: Sequence[Shown]
    is_text: bool

    @property
    def header(self) -> list[str]:
        longest = max((len(cell.text) for cell in self.cells), default=0)
        limit = _HEADER_CHARACTERS if self.is_text else max(_HEADER_CHARACTERS, longest)
        parts = re.sub(r"(?<=[,=/])(?=\S)", " ", self.name) if len(self.name) > limit else self.name
        return textwrap.wrap(parts, limit + 3, max_lines=6, placeholder="…") or [""]

    @property
    def marks(self) -> int:
        return max((len(cell.marks) for cell in self.cells), default=0)

    @property
    def width(self) -> float:
        """Return the width that the column takes if none of its cells wraps."""
        cells = (_width(c.text) * (1.15 if c.bold else 1) + 0.5 * self.marks for c in self.cells)
        return max([*cells, *map(_width, self.header)])

    @property
    def least_width(self) -> float:
        wrapped = max(_NARROWEST_TEXT, *map(_width, self.header))
        return min(self.width, wrapped) if self.is_text else self.width


def floats(
    title: str,
    note: str,
    cells: Sequence[Sequence[Shown]],
    is_text: Sequence[bool],
    grouped: int = 0,
    label: str = "",
) -> str:
    """Return a table as one float or, if it does not fit a page, as several.

    Args:
        title: The start of the caption.
        note: The rest of it.
        cells: The header, and then the rows.
        is_text: For each column, whether it holds texts and not figures.
        grouped: How many leading columns become headings over the rows that agree in them.
        label: The name under which LaTeX can refer to the table, if any.
    """
    header, *rows = (
        [cell._replace(text=_cut(cell.text, _LONGEST_CELL)) for cell in row] for row in cells
    )
    columns = [
        _Column(c.text, [row[at] for row in rows], is_text[at]) for at, c in enumerate(header)
    ]
    headings = [
        "; ".join(f"{column.name}: {column.cells[at].text}" for column in columns[:grouped])
        for at in range(len(rows))
    ]
    caption = _cut(f"{title}. {note}".strip(), _LONGEST_CAPTION)
    blocks = _blocks(columns[grouped:])
    least = max(_total([column.least_width for column in block]) for block in blocks)
    size = next((size for size, line in _LINE.items() if least <= line), r"\scriptsize")
    room = int(_LINES_ON_A_PAGE[size] * (1 - _width(caption) / _CAPTION_ON_A_PAGE)) - 1

    pages: list[list[str]] = [[]]
    used = 0
    for block in blocks:
        for tabular, height in _tabulars(block, headings, _LINE[size], room):
            if pages[-1] and used + height > room:
                pages.append([])
                used = 0
            pages[-1].append(tabular)
            used += height
    is_narrow = all(_total([column.width for column in block]) <= _HALF_LINE for block in blocks)
    environment = "table" if is_narrow else "table*"
    first = rf"\caption{{{_breakable(caption)}}}" + (rf"\label{{tab:{label}}}" if label else "")
    lines = [r"% Needs \usepackage{booktabs,tabularx}."]
    for number, page in enumerate(pages):
        lines += [
            *([r"\clearpage"] if number and number % _FLOATS_IN_A_ROW == 0 else []),
            rf"\begin{{{environment}}}",
            rf"\centering\sloppy{size}\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
            r"\tablename~\thetable, continued\par\smallskip" if number else first + r"\medskip",
            "\\par\\medskip\n".join(page) + rf"\end{{{environment}}}",
        ]
    return "\n".join(lines) + "\n"


def _blocks(columns: Sequence[_Column]) -> list[list[_Column]]:
    """Deal the columns into blocks that fit a line. Each repeats those that name the rows."""
    line = max(_LINE.values())
    if _total([column.least_width for column in columns]) <= line:
        return [list(columns)]
    count = 1
    while count < min(3, len(columns) - 1) and columns[count].is_text:
        count += 1
    blocks = [list(columns[: count + 1])]
    for column in columns[count + 1 :]:
        if _total([each.least_width for each in (*blocks[-1], column)]) > line:
            blocks.append(list(columns[:count]))
        blocks[-1].append(column)
    return blocks


def _tabulars(
    columns: Sequence[_Column], headings: Sequence[str], line: float, room: int
) -> Iterator[tuple[str, int]]:
    """Yield the rows as tabulars of at most `room` lines, each with its height."""
    widths = _shared(columns, line)
    wrapped = [width for width, c in zip(widths, columns, strict=True) if width < c.width]
    layout = "".join(
        rf">{{\hsize={width * len(wrapped) / sum(wrapped):.3f}\hsize\raggedright\arraybackslash}}X"
        if width < column.width
        else "rl"[column.is_text]
        for width, column in zip(widths, columns, strict=True)
    )
    name, argument = ("tabularx", r"{\linewidth}") if wrapped else ("tabular", "")
    span = _total(widths)
    top = [
        rf"\begin{{{name}}}{argument}{{@{{}}{layout}@{{}}}}",
        r"\toprule",
        " & ".join(map(_header, columns)) + r" \\",
        r"\midrule",
    ]
    bottom = [r"\bottomrule", rf"\end{{{name}}}", ""]
    empty = 2 + max(len(column.header) for column in columns)
    body: list[str] = []
    height = empty
    for at, heading in enumerate(headings):
        needed = max(_lines(c.cells[at].text, w) for c, w in zip(columns, widths, strict=True))
        over = _lines(heading, span) + 1 if heading else 0
        is_new = heading != headings[at - 1]
        if body and height + needed + over * is_new > room:
            yield "\n".join([*top, *body, *bottom]), height
            body, height = [], empty
        if heading and (is_new or not body):
            # The box takes no width, so that it cannot stretch the last column.
            content = rf"\raggedright\itshape {_breakable(heading)}\strut"
            box = rf"\parbox[t]{{{0.95 * span:.1f}em}}{{{content}}}"
            body += [r"\addlinespace"] * bool(body)
            body.append(rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{\rlap{{{box}}}}} \\")
            height += over
        row = (_cell(c, at, w < c.width) for c, w in zip(columns, widths, strict=True))
        body.append(" & ".join(row) + r" \\")
        height += needed
    yield "\n".join([*top, *body, *bottom]), height


def _shared(columns: Sequence[_Column], line: float) -> list[float]:
    """Return each column's width. Texts share what the figures leave, the shortest first."""
    widths = [column.least_width for column in columns]
    waiting = sorted(
        (at for at, column in enumerate(columns) if column.width > widths[at]),
        key=lambda at: columns[at].width,
    )
    for served, at in enumerate(waiting):
        spare = max(0, line - _total(widths)) / (len(waiting) - served)
        widths[at] = min(columns[at].width, widths[at] + spare)
    return widths


def _header(column: _Column) -> str:
    lines = [_escaped(line) for line in column.header]
    stacked = r"\\".join(lines)
    side = "rl"[column.is_text]
    return (
        rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
        if lines[1:]
        else stacked
    )


def _cell(column: _Column, row: int, wraps: bool) -> str:
    text, bold, marks = column.cells[row]
    text = _breakable(text) if wraps else _escaped(text)
    if not column.is_text:
        text = text.replace("-", "$-$")
    if bold:
        text = rf"\textbf{{{text}}}"
    if column.marks:
        # Every cell keeps room for the marks, so that the digits stay aligned.
        raised = rf"\textsuperscript{{{_escaped(marks)}}}" if marks else ""
        text += rf"\makebox[{0.5 * column.marks}em][l]{{{raised}}}"
    return text


def _escaped(text: str) -> str:
    return "".join(
        _ESCAPES.get(character, character)
        if _can_be_set(character)
        else rf"\ifdefined\Umathchar {character}\else?\fi{{}}"  # For XeLaTeX and LuaLaTeX.
        for character in unicodedata.normalize("NFC", text)
    )


def _can_be_set(character: str) -> bool:
    if character.isascii() or character in _ESCAPES or character in _SIGNS:
        return True
    decomposed = unicodedata.normalize("NFD", character)
    return character <= "ž" and _ACCENTED.fullmatch(decomposed) is not None


def _breakable(text: str) -> str:
    """Escape a text, and let a line break within long words such as the names of runs."""
    return " ".join(
        r"\hspace{0pt}".join(map(_escaped, _UNBREAKABLE.findall(word)))
        if _width(word) > _NARROWEST_TEXT
        else _escaped(word)
        for word in text.split(" ")
    )


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, 1.03) for character in text)


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _lines(text: str, width: float) -> int:
    """Estimate how many lines a text takes, each of which may end half a word short."""
    return 1 if _width(text) <= width else math.ceil(_width(text) / max(width - 2, 1))

"""Writes a table as a LaTeX float, which adjustbox scales down if it does not fit the page."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# These lengths are in characters.
_HEADER_LINE, _CELL_LINE, _HEADING_LINE, _CAPTION_LINE = 14, 40, 80, 55
_HALF_PAGE, _LONGEST_CAPTION = 45, 1300
_MOST_LINES_IN_A_CELL = 8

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


class Shown(NamedTuple):
    """Holds a cell's text, whether it is bold, and the marks that follow it in superscript."""

    text: str
    bold: bool = False
    marks: str = ""


def table_float(
    caption: str,
    cells: Sequence[Sequence[Shown]],
    is_text: Sequence[bool],
    grouped: int = 0,
    label: str = "",
) -> str:
    """Return the LaTeX of a table.

    Args:
        caption: The text above the table.
        cells: The header, and then the rows.
        is_text: For each column, whether it holds texts and not figures.
        grouped: How many leading columns become headings over the rows that agree in them.
        label: The name under which LaTeX can refer to the table, if any.
    """
    if len(caption) > _LONGEST_CAPTION:
        caption = f"{caption[:_LONGEST_CAPTION]}…"
    width = sum(max(len(cell.text) for cell in column) + 2 for column in zip(*cells, strict=True))
    environment = "table" if width <= _HALF_PAGE else "table*"
    height = rf"\dimexpr\textheight-{len(caption) // _CAPTION_LINE + 3}\baselineskip\relax"
    # The names of runs are long and have no spaces.
    breakable = re.sub(r"(?<=[,=/])(?=\S)", r"\\hspace{0pt}", _escaped(caption))
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}.",
        rf"\begin{{{environment}}}",
        r"\centering\sloppy\small",
        rf"\caption{{{breakable}}}" + (rf"\label{{tab:{label}}}" if label else "") + r"\medskip",
        rf"\begin{{adjustbox}}{{max width=\linewidth,max totalheight={height}}}",
        *_tabular(cells, is_text, grouped),
        r"\end{adjustbox}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _tabular(
    cells: Sequence[Sequence[Shown]], is_text: Sequence[bool], grouped: int
) -> Iterator[str]:
    header, *rows = cells
    sides = {at: "l" if is_text[at] else "r" for at in range(grouped, len(header))}
    most_marks = {at: max(len(row[at].marks) for row in cells) for at in sides}
    yield rf"\begin{{tabular}}{{@{{}}{''.join(sides.values())}@{{}}}}"
    yield r"\toprule"
    names = (_wrapped(header[at].text, _HEADER_LINE, side, "b") for at, side in sides.items())
    yield " & ".join(names) + r" \\"
    yield r"\midrule"
    previous = ""
    for row in rows:
        heading = "; ".join(f"{header[at].text}: {row[at].text}" for at in range(grouped))
        if heading != previous:
            if previous:
                yield r"\addlinespace"
            text = _wrapped(heading, _HEADING_LINE)
            yield rf"\multicolumn{{{len(sides)}}}{{@{{}}l}}{{\itshape {text}}} \\"
        previous = heading
        yield " & ".join(_cell(row[at], is_text[at], most_marks[at]) for at in sides) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _cell(cell: Shown, is_text: bool, most_marks: int) -> str:
    text = _wrapped(cell.text, _CELL_LINE) if is_text else _escaped(cell.text).replace("-", "$-$")
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    if most_marks:
        # Every cell of the column keeps room for the marks, so that the digits stay aligned.
        raised = rf"\textsuperscript{{{_escaped(cell.marks)}}}" if cell.marks else ""
        text += rf"\makebox[{0.5 * most_marks}em][l]{{{raised}}}"
    return text


def _wrapped(text: str, length: int, side: str = "l", anchor: str = "t") -> str:
    """Escape a text, and stack it in lines of at most `length` characters."""
    # A long name such as `data=sts2012,learner.C=3` then breaks between its parts.
    spaced = re.sub(rf"\S{{{length + 1},}}", lambda w: re.sub("[,=/]", r"\g<0> ", w[0]), text)
    lines = textwrap.wrap(spaced, length, max_lines=_MOST_LINES_IN_A_CELL, placeholder="…")
    stacked = r"\\".join(map(_escaped, lines))
    if len(lines) < 2:
        return stacked
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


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

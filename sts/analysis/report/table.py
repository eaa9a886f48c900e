"""One table of results, as cells for a page and as Markdown, LaTeX and CSV."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sts.analysis.formatting import figure
from sts.data.tables.writing import write_table
from sts.evaluation.correlation import Interval
from sts.storage.atomic import write_text

Cell: TypeAlias = str | int | float | Interval | None
"""None does not apply; NaN is undefined."""

_PROSE_LENGTH = 45
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
# An underscore within a word is no emphasis, so that `rouge_1` can stay readable.
_MARKDOWN_SPECIAL = re.compile(
    r"[\\`*\[\]<>|~$&@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+=-]|(?<=^\d)[.)](?= )"
)
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # Options of the `\\` before them.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Column(NamedTuple):
    name: str
    spell: Callable[[float], str] = figure
    """How its floats are shown. CSV has them unrounded."""


@dataclass(frozen=True)
class Table:
    """Strings are text in every format, whatever they hold. Other cells are figures."""

    title: str
    header: Sequence[str | Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def columns(self) -> list[Column]:
        return [Column(each) if isinstance(each, str) else each for each in self.header]

    def spelled(self) -> list[list[str]]:
        return [
            [_spell(cell, column.spell) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]

    def kinds(self) -> list[str]:
        """For each column `figure`, `text`, or `prose`, which is long enough to be wrapped."""
        lengths = [0] * len(self.header)
        for row in self.rows:
            for at, cell in enumerate(row):
                if isinstance(cell, str):
                    lengths[at] = max(lengths[at], len(cell))
        return ["prose" if n > _PROSE_LENGTH else "text" if n else "figure" for n in lengths]

    def markdown(self) -> str:
        """The table alone, without its title and note."""
        header, *rows = self._escaped(_markdown, lambda spelled: spelled.replace("<", r"\<"))
        rule = ["---:" if kind == "figure" else "---" for kind in self.kinds()]
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def latex(self) -> str:
        """A float for the packages booktabs and tabularx."""
        header, *rows = (
            " & ".join(row) + r" \\"
            for row in self._escaped(_latex, lambda spelled: _latex(spelled).replace("-", "$-$"))
        )
        layout = "".join({"figure": "r", "text": "l", "prose": "X"}[kind] for kind in self.kinds())
        tabular, width = ("tabularx", r"{\linewidth}") if "X" in layout else ("tabular", "")
        lines = [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_latex(f'{self.title}. {self.note}'.strip())}}}",
            rf"\begin{{{tabular}}}{width}{{{layout}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            rf"\end{{{tabular}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path, name: str) -> None:
        """As NAME.md, NAME.tex and NAME.csv, in which an interval takes two columns."""
        parts = (f"**{_markdown(self.title)}**\n", self.markdown(), _markdown(self.note))
        write_text(folder / f"{name}.md", "\n".join(parts).rstrip() + "\n")
        write_text(folder / f"{name}.tex", self.latex())
        names: list[str] = []
        columns: list[Sequence[Cell]] = []
        for at, column in enumerate(self.columns):
            cells = [row[at] for row in self.rows]
            if any(isinstance(cell, Interval) for cell in cells):
                names += [f"{column.name} low", f"{column.name} high"]
                bounds = [cell if isinstance(cell, Interval) else (None, None) for cell in cells]
                columns += zip(*bounds, strict=True)
            else:
                names.append(column.name)
                columns.append(cells)
        write_table(folder / f"{name}.csv", names, zip(*columns, strict=True))

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _escaped(self, text: Callable[[str], str], number: Callable[[str], str]) -> list[list[str]]:
        body = [
            [
                text(cell) if isinstance(cell, str) else number(_spell(cell, column.spell))
                for cell, column in zip(row, self.columns, strict=True)
            ]
            for row in self.rows
        ]
        return [[text(column.name) for column in self.columns], *body]


def signed(value: float) -> str:
    return figure(value, signed=True)


def percent(share: float) -> str:
    return f"{share:.0%}"


def two_places(value: float) -> str:
    return f"{value:.2f}"


def one_line(text: str) -> str:
    """Without line breaks and control characters, which no table or chart can hold."""
    return _CONTROL.sub(" ", text)


def _spell(cell: Cell, spell: Callable[[float], str]) -> str:
    if cell is None or isinstance(cell, str):
        return one_line(cell or "")
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if math.isnan(cell.low if isinstance(cell, Interval) else cell):
        return "undefined"
    return f"[{spell(cell.low)}, {spell(cell.high)}]" if isinstance(cell, Interval) else spell(cell)


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(text).strip())


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX_ESCAPES)

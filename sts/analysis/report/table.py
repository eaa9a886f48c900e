"""A table of results can be shown on a page, and written as Markdown, LaTeX and CSV."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

from sts.analysis.formatting import CONTAMINATED, figure
from sts.data.tables.writing import write_table
from sts.evaluation.correlation import Interval
from sts.storage.atomic import write_text

Cell: TypeAlias = str | int | float | Interval | None
"""A figure that does not apply is None, and one that is undefined is NaN."""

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
    """A column shows its floats by `format`. CSV has them unrounded."""

    name: str
    format: Callable[[float], str] = figure


@dataclass(frozen=True)
class Table:
    """A table's strings are text in every format, whatever they hold. Other cells are figures."""

    title: str
    header: Sequence[str | Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def columns(self) -> list[Column]:
        return [Column(each) if isinstance(each, str) else each for each in self.header]

    def contaminated(self, note: str) -> Self:
        """Return this table with a mark in every row, since CSV has neither a title nor a note."""
        header, rows = [*self.header, "note"], [[*row, CONTAMINATED] for row in self.rows]
        return replace(self, header=header, rows=rows, note=f"{self.note} {note}".strip())

    def cells(
        self, escape_text: Callable[[str], str] = str, escape_figure: Callable[[str], str] = str
    ) -> list[list[str]]:
        """Return the header and then the rows, with every cell as the string that is shown."""

        def show(cell: Cell, column: Column) -> str:
            if cell is None or isinstance(cell, str):
                return escape_text(one_line(cell or ""))
            return escape_figure(_format(cell, column.format))

        columns = self.columns
        rows = [[column.name for column in columns], *self.rows]
        return [[show(*each) for each in zip(row, columns, strict=True)] for row in rows]

    def kinds(self) -> list[str]:
        """Return for each column `figure`, `text`, or `prose`, which is long enough to wrap."""
        lengths = (
            max((len(text) for row in self.rows if isinstance(text := row[at], str)), default=0)
            for at in range(len(self.header))
        )
        return ["prose" if n > _PROSE_LENGTH else "text" if n else "figure" for n in lengths]

    def markdown(self) -> str:
        """Return the table as Markdown, without its title and note."""
        header, *rows = self.cells(_markdown, lambda shown: shown.replace("<", r"\<"))
        rule = ["---:" if kind == "figure" else "---" for kind in self.kinds()]
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def latex(self) -> str:
        """Return the table as a LaTeX float, for the packages booktabs and tabularx."""
        header, *rows = (
            " & ".join(row) + r" \\"
            for row in self.cells(_latex, lambda shown: _latex(shown).replace("-", "$-$"))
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
        """Write NAME.md, NAME.tex and NAME.csv, in which an interval takes two columns."""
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


def signed(value: float) -> str:
    return figure(value, signed=True)


def percent(share: float) -> str:
    return f"{share:.0%}"


def two_places(value: float) -> str:
    return f"{value:.2f}"


def one_line(text: str) -> str:
    """Replace line breaks and control characters, which no table or chart can hold."""
    return _CONTROL.sub(" ", text)


def _format(cell: float | Interval, show: Callable[[float], str]) -> str:
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if math.isnan(cell.low if isinstance(cell, Interval) else cell):
        return "undefined"
    return f"[{show(cell.low)}, {show(cell.high)}]" if isinstance(cell, Interval) else show(cell)


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(text).strip())


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX_ESCAPES)

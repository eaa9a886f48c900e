"""What a report is made of, and its files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

from sts.analysis.report.table import Table
from sts.storage.atomic import write_text

_LONGEST_FILE_NAME = 100


@dataclass(frozen=True)
class Chart:
    description: str
    """For those who cannot see it."""
    source: str
    """A data URI."""
    caption: str = ""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Findings:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Notice:
    """A limit on what the figures mean, or a part that could not be made."""

    text: str


@dataclass(frozen=True)
class Folded:
    """Closed until it is clicked."""

    summary: str
    blocks: Sequence["Block"]


Block: TypeAlias = str | Table | Chart | Heading | Findings | Notice | Folded


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def anchor(self) -> str:
        return _slug(self.title)


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    sections: Sequence[Section]

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["kind"] = lambda block: type(block).__name__
        return templates.get_template("report.html").render(report=self)

    def tables(self) -> dict[str, Table]:
        """Every table of the page, under a distinct name that suits a file."""
        named, seen = {}, Counter[str]()
        for table in _tables([block for section in self.sections for block in section.blocks]):
            name = _slug(table.title)
            seen[name] += 1
            named[name if seen[name] == 1 else f"{name}.{seen[name]}"] = table
        return named

    def write(self, page: str | Path, tables: str | Path | None = None) -> None:
        """The page, and into the folder `tables` each table as Markdown, CSV and LaTeX."""
        write_text(Path(page), self.html())
        if tables is not None:
            for name, table in self.tables().items():
                table.write(Path(tables), name)


def _tables(blocks: Sequence[Block]) -> Iterator[Table]:
    for block in blocks:
        if isinstance(block, Table):
            yield block
        elif isinstance(block, Folded):
            yield from _tables(block.blocks)


def _slug(title: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", title.lower())[:_LONGEST_FILE_NAME].strip("-")

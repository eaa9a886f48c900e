"""Puts an experiment's figures in their place in the docs."""

import re
from collections.abc import Sequence
from pathlib import Path

from sts.storage.atomic import write_text

DOCS = Path(__file__).parents[1] / "docs"


def with_figures(page: str, name: str, figures: str) -> str:
    start, end = f"<!-- figures: {name} -->\n", "<!-- end of figures -->"
    filled = f"{start}{figures.strip()}\n\n{end}"
    page, count = re.subn(f"(?s){re.escape(start)}.*?{end}", lambda _: filled, page)
    if count != 1:
        raise ValueError(f"The page needs one place that starts with {start.strip()}.")
    return page


def published_rows(page: str, name: str) -> dict[str, str]:
    """Return the lines of a table in `docs/<page>`, by their first cell."""
    text = (DOCS / page).read_text(encoding="utf-8").partition(f"<!-- figures: {name} -->\n")[2]
    return _rows(text.partition("<!--")[0])


def publish_rows(page: str, name: str, table: str, order: Sequence[str]) -> None:
    """Publish a Markdown table's rows in this order of first cells, keeping those it lacks."""
    if unknown := _rows(table).keys() - set(order):
        raise ValueError(f"The table {name} has no place for the row {min(unknown)}.")
    rows = published_rows(page, name) | _rows(table)
    lines = [*table.strip().splitlines()[:2], *(rows[cell] for cell in order if cell in rows)]
    publish(page, name, "\n".join(lines))


def _rows(table: str) -> dict[str, str]:
    return {_first_cell(line): line for line in table.strip().splitlines()[2:]}


def _first_cell(line: str) -> str:
    return re.sub(r"\\(.)", r"\1", line.split("|")[1].strip())


def publish(page: str, name: str, figures: str) -> None:
    """Print the figures, and replace those of the same name in `docs/<page>`."""
    print(f"{name} (docs/{page})\n\n{figures.strip()}\n", flush=True)
    path = DOCS / page
    write_text(path, with_figures(path.read_text(encoding="utf-8"), name, figures))

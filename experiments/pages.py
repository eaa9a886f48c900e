"""Puts an experiment's figures in their place in the docs."""

import re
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


def publish(page: str, name: str, figures: str) -> None:
    """Print the figures, and replace those of the same name in `docs/<page>`."""
    print(f"{name} (docs/{page})\n\n{figures.strip()}\n", flush=True)
    path = DOCS / page
    write_text(path, with_figures(path.read_text(encoding="utf-8"), name, figures))

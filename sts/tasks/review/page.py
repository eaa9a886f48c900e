"""Fills the template of the review page with pairs."""

from collections.abc import Sequence
from typing import NamedTuple

from sts.data.pairs import Scale
from sts.storage.digests import text_key

_KEY_BYTES = 9


class ReviewPair(NamedTuple):
    """Holds two texts, their lines in their files, and their score."""

    first: str
    second: str
    first_line: int
    second_line: int
    score: float


def review_page(
    title: str, pairs: Sequence[ReviewPair], found: int, span: Scale, threshold: float
) -> str:
    """Return the page as HTML.

    Args:
        title: Its heading.
        pairs: The pairs to show, the highest first.
        found: How many there were to choose these from.
        span: The range of the slider.
        threshold: Where the slider starts.
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    texts = list(dict.fromkeys(text for pair in pairs for text in pair[:2]))
    number = {text: at for at, text in enumerate(texts)}
    # A decision is stored under its texts, so that it outlasts a new page with other scores.
    rows = [
        [text_key(*sorted((a, b)))[:_KEY_BYTES].hex(), number[a], number[b], *rest]
        for a, b, *rest in pairs
    ]
    templates = Environment(
        loader=PackageLoader("sts.tasks.review"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("review.html").render(
        title=title,
        shown=len(pairs),
        found=found,
        span=span,
        data={"texts": texts, "pairs": rows, "threshold": threshold},
    )
    # A file's name in another encoding leaves surrogates, which no file can hold.
    return page.encode(errors="replace").decode()

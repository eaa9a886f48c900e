"""Keeps the columns of a record apart, although the model scores them as one text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.retrieval.distinct import Distinct
from sts.retrieval.links import Links
from sts.text.frozen.normalise import normalise
from sts.text.frozen.words import split_words


def capped_by_columns(links: Links, left: Distinct, right: Distinct, scale: Scale) -> Links:
    """Return scored links, none higher than the share of its words that keep their column.

    As one text, a city in the billing column would equal that city in the shipping column.
    """
    if not (left.fields and right.fields):
        return links
    shares = [_share_in_place(left.beside(a, right, b)) for a, b, _ in links.tolist()]
    capped = links.copy()
    capped["value"] = np.minimum(links["value"], UNIT_SCALE.convert(np.array(shares), to=scale))
    return capped


def _share_in_place(columns: Sequence[Pair]) -> float:
    only_mine, only_theirs, total = Counter[str](), Counter[str](), 0
    for first, second in columns:
        mine, theirs = (Counter(split_words(normalise(text))) for text in (first, second))
        only_mine += mine - theirs
        only_theirs += theirs - mine
        total += mine.total() + theirs.total()
    return 1 - 2 * (only_mine & only_theirs).total() / max(1, total)

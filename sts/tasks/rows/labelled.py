"""Reads labelled pairs from a list or a data frame, and checks that they can be learned from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sts.data.pairs import PairSet
from sts.data.tables.cells import RawTable, Record
from sts.data.tables.layout import Layout
from sts.data.tables.reading import pairs_in
from sts.data.tables.table import Table
from sts.errors import DataError
from sts.wording import counted

FEWEST_PAIRS_PER_FOLD = 10


def labelled_pairs(pairs: Any, labels: Any, layout: Layout) -> PairSet:
    """Read a frame or a list of pairs as a file would be read. `labels` may come apart."""
    import pandas as pd

    from sts.model.inputs import described, is_sequence
    from sts.tasks.rows.cells import listed
    from sts.tasks.rows.frames import as_frame

    frame = as_frame(pairs)
    is_unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1])) and frame.shape[1] <= 3
    names = (
        ["text_1", "text_2", "label"][: frame.shape[1]]
        if is_unnamed
        else list(map(str, frame.columns))
    )
    cells = [listed(values) for _, values in frame.items()]
    if labels is not None:
        given = listed(pd.Series(list(labels), dtype=object)) if is_sequence(labels) else None
        if given is None or len(given) != len(frame):
            found = described(labels) if given is None else f"{len(given):,}"
            raise DataError(f"Give a label for each of the {len(frame):,} pairs, not {found}.")
        names, cells = [*names, "labels"], [*cells, given]
        layout = replace(layout, label="labels")
    if len(layout.columns) not in (0, 2):
        raise DataError(f"columns must name two columns, not {len(layout.columns)}.")

    def records() -> Iterator[Record]:
        return enumerate(map(list, zip(*cells, strict=True)), start=1)

    return pairs_in(Table(RawTable("frame", records, tuple(names)), "pairs", layout, 2))


def check_labels(pairs: PairSet, layout: Layout) -> None:
    """Refuse pairs that are too few to learn from, or whose labels are all the same."""
    if len(pairs) < 2 * FEWEST_PAIRS_PER_FOLD:
        naming = f"Name the column of labels with {layout.option('label')}."
        raise DataError(
            f"{pairs.source} has {counted(len(pairs), 'pair')} with a score, and training needs "
            f"{2 * FEWEST_PAIRS_PER_FOLD}. {'A hundred or more is better.' if pairs else naming}"
        )
    if pairs.gold.min() == pairs.gold.max():
        raise DataError(
            f"Every score in {pairs.source} is {pairs.gold[0]:g}, which leaves nothing to learn. "
            f"Is {layout.option('label')} the right column? If a blank means no, give the label "
            f"that means yes with {layout.option('positive')}."
        )

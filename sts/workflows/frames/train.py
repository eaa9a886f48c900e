"""Fits a model to labelled pairs in a list or a data frame."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from sts.data.pairs import PairSet
from sts.data.tables.grid import Grid, Record
from sts.data.tables.layout import Layout
from sts.data.tables.reading import pairs_in, read_pairs
from sts.data.tables.table import Table
from sts.errors import DataError
from sts.model import DEFAULT_MODEL, USUALLY_TUNED
from sts.validation import check_integer
from sts.workflows.inputs import Source
from sts.workflows.models import as_model
from sts.workflows.train import Training, train_on

if TYPE_CHECKING:
    from sts.model.model import Model

log = logging.getLogger(__name__)


@overload
def train(
    pairs: Any, labels: Any = None, *, return_report: Literal[False] = False, **settings: Any
) -> "Model": ...
@overload
def train(
    pairs: Any, labels: Any = None, *, return_report: Literal[True], **settings: Any
) -> tuple["Model", Training]: ...


def train(  # type: ignore[misc]  # The overloads sum up the other settings.
    pairs: Any,
    labels: Any = None,
    *,
    model: "str | Path | Model" = DEFAULT_MODEL,
    output: str | Path | None = None,
    columns: Any = (),
    label: Any = None,
    scale: Any = None,
    positive: Any = None,
    classes: Any = (),
    missing: Any = (),
    group: Any = None,
    tune: bool | str = False,
    folds: int | None = None,
    seed: int = 0,
    tracking: bool = False,
    return_report: bool = False,
    workers: int = -1,
) -> "Model | tuple[Model, Training]":
    """Fit a model to your own pairs, on the scale of their labels.

    Columns and labels are found and read as in a file.

    Args:
        pairs: A data frame, a list of records, or a list of two texts each, or two and a label.
        labels: A label for each pair, in the same order, if `pairs` has none.
        model: The `Model` to start from, or anything that `load` takes.
        output: A folder in which to save the new model.
        columns: The two columns of text, by name or position from 1.
        label: The column of labels, or several raters' columns.
        scale: The range of the labels, such as `(1, 7)`.
        positive: The label that counts as yes.
        classes: The names of ordered classes, from low to high.
        missing: Codes, such as -99, that stand for no label.
        group: A column whose equal values keep their rows in one fold.
        tune: Whether to tune a transformer too, or which one. It needs the `torch` extra.
        folds: The number of folds; by default five, or three with `tune`, as the pairs allow.
        seed: Decides the folds.
        tracking: Whether to keep the run, with a copy of the texts, in MLflow.
        return_report: Whether to return also how the new model compares with its start.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The new model. With `return_report`, it is followed by a report, whose `verdict` is a
        sentence, and whose `as_json()` gives what `sts train --json` prints.

    Raises:
        StsError: If the pairs, their labels or the folder will not do.
    """
    if isinstance(pairs, Source):
        layout, read = pairs.layout, partial(read_pairs, *pairs)
    else:
        layout = Layout(
            columns,
            label,
            scale,
            group,
            as_model(model).max_characters,
            positive=positive,
            missing=missing,
            classes=classes,
            naming="arguments",
        )
        read = partial(_labelled_pairs, pairs, labels, layout)
    training = train_on(
        read,
        model,
        layout,
        output=None if output is None else Path(output).expanduser(),
        folds=None if folds is None else check_integer("folds", folds, low=2),
        seed=check_integer("seed", seed, low=0),
        workers=workers,
        tracking=tracking,
        tune=USUALLY_TUNED if tune is True else tune or None,
    )
    if return_report:
        return training.model, training
    is_worse = training.gains(training.start)[training.measure].interval.high < 0
    log.log(logging.WARNING if is_worse else logging.INFO, training.verdict)
    return training.model


def _labelled_pairs(pairs: Any, labels: Any, layout: Layout) -> PairSet:
    import pandas as pd

    from sts.model.inputs import described, is_sequence
    from sts.workflows.frames.records import as_frame
    from sts.workflows.results import listed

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

    return pairs_in(Table(Grid("frame", records, tuple(names)), "pairs", layout, 2))

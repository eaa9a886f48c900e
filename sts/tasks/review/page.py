"""Writes the review page: the rows and pairs of a result as data, inside the page's template."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Ints
from sts.data.tables.cells import TRUTHS, as_text
from sts.migrations.reviews import first_format_key
from sts.retrieval.distinct import Distinct
from sts.storage.atomic import write_text
from sts.storage.digests import json_sha256
from sts.tasks.decisions import COLUMNS, row_keys
from sts.tasks.duplicates import Duplicates
from sts.tasks.match import Matches
from sts.tasks.review.candidates import against_items, match_items
from sts.tasks.review.clusters import cluster_items
from sts.tasks.review.items import Item, Items
from sts.tasks.review.pairs import lowest_reviewed
from sts.tasks.rows.files import FileRows
from sts.text.display import one_line
from sts.wording import counted

DOWNLOAD = "decisions.csv"

_MOST_OTHER_COLUMNS = 30
_DIGEST_LENGTH = 16


class Command(NamedTuple):
    """Holds the command that applies the page's download, and what to know before running it."""

    line: str
    note: str


def write_page(
    target: str, found: Duplicates | Matches, files: list[FileRows], command: Command
) -> None:
    """Write the review page.

    Args:
        target: The HTML file.
        found: What `dedupe` or `match` found.
        files: The one or two files in which it was found.
        command: The command that the page shows.
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    # Without their folders, as the page may go to others.
    names = [Path(file.table.name).name for file in files]
    if isinstance(found, Matches):
        task, title = "match", "Matches of {} in {}"
        items = match_items(found, found.scale)
    elif len(files) > 1:
        task, title = "against", "Rows of {} that are in {}"
        items = against_items(found)
    else:
        task, title = "dedupe", "Duplicates in {}"
        items = cluster_items(found, found.scale.high)

    data = _settings(found, items) | _pairs(found, items)
    data |= {
        "task": task,
        "lowest": lowest_reviewed(data["threshold"], found.scale),
        "tables": [
            {"name": name} | _table(file, distinct, rows, found)
            for name, file, distinct, rows in zip(
                names, files, found.distinct, items.rows, strict=False
            )
        ],
        # A browser keeps the decisions on these inputs apart from those on any others.
        "scope": _digest([task, [(file.origin, file.columns) for file in files]]),
        "page": _digest([data["threshold"], data["pairs"]]),
    }
    templates = Environment(
        loader=PackageLoader("sts.tasks.review"), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = templates.get_template("review.html").render(
        title=title.format(*names),
        command=command,
        notes=_notes(found, items, files),
        span=(data["lowest"], found.scale.high),
        data=data,
    )
    # A file's name in another encoding leaves surrogates, which no file can hold.
    write_text(Path(target).expanduser(), page.encode(errors="replace").decode())


def _settings(found: Duplicates | Matches, items: Items) -> dict[str, Any]:
    """Return what the page needs to read and write decisions, and to count their outcome."""
    if isinstance(found, Matches):
        threshold, top, one_to_one = found.threshold, found.top, found.one_to_one
        linked = found.links["first"][found.links["second"] >= 0]
    else:
        threshold, top, one_to_one = found.search.threshold, 1, False
        linked = found.removed["first"]
    return {
        "threshold": threshold,
        "top": top,
        "oneToOne": one_to_one,
        "records": found.records,
        "total": len(found.rows.texts),
        "elsewhere": len(np.setdiff1d(linked, items.rows[0])),
        "given": found.decisions.lines,
        "columns": COLUMNS,
        "truths": TRUTHS,
        "download": DOWNLOAD,
    }


def _pairs(found: Duplicates | Matches, items: Items) -> dict[str, Any]:
    """Return the pairs and the links, which name each row by its place among those on the page."""
    (left, right), firsts, seconds = found.distinct, items.rows[0], items.rows[-1]
    scores = np.array([item.score for item in items.pairs])
    if found.model and not found.records and len(unscored := np.flatnonzero(np.isnan(scores))):
        asked = (items.pairs[at] for at in unscored)
        texts = [(found.rows.texts[item.head], found.others.texts[item.row]) for item in asked]
        scores[unscored] = found.model.predict(texts)

    def differs(item: Item) -> str:
        if item.kind in ("repeats", "rival", "other"):
            return ""
        # The words come in the order of the card, where the head is first.
        return found.differs(item.head, item.row) or ""

    def released_keys(item: Item) -> list[str]:
        """Return the keys of the released page, which paired the first rows of two texts."""
        first, second = left.numbers[item.head], right.numbers[item.row]
        texts = {right.texts[second]}
        if item.kind == "repeats":
            texts = {found.rows.texts[row] for row in left.rows(np.array([first]))[0][1:].tolist()}
        return [first_format_key(left.texts[first], text) for text in sorted(texts)]

    def places(rows: Ints, positions: Any) -> Any:
        return np.searchsorted(rows, positions).tolist()

    heads = places(firsts, [item.head for item in items.pairs])
    rows = places(seconds, [item.row for item in items.pairs])
    known = (None if math.isnan(score) else score for score in scores.tolist())
    links = places(firsts, items.links["first"]), places(seconds, items.links["second"])
    return {
        "pairs": [
            (item.kind, head, row, score, differs(item), released_keys(item))
            for item, head, row, score in zip(items.pairs, heads, rows, known, strict=True)
        ],
        "links": list(zip(*links, strict=True)),
        "cut": places(firsts, items.cut),
    }


def _table(
    file: FileRows, distinct: Distinct, positions: Ints, found: Duplicates | Matches
) -> dict[str, Any]:
    """Return some rows of a file: what names them, their compared fields, and their other cells."""
    shown = positions.tolist()
    ids = [file.ids[at] if file.ids else "" for at in shown]
    fields = [file.fields[at] if file.fields else [file.texts[at]] for at in shown]
    others = [
        (column.name, [one_line(as_text(cell)) for cell in column.values])
        for at, column in enumerate(file.cells_at(positions, file))
        if at not in file.table.text_columns
    ]
    others = [(name, cells) for name, cells in others if cells != ids][:_MOST_OTHER_COLUMNS]
    turns = positions
    if isinstance(found, Duplicates) and file is found.rows:
        turns = np.argsort(found.order)[positions]
    rows = zip(
        (file.lines[at] for at in shown),
        ids,
        row_keys(file, positions),
        distinct.numbers[positions].tolist(),
        turns.tolist(),
        fields,
        ([cells[at] for _, cells in others] for at in range(len(shown))),
        strict=True,
    )
    return {
        "hasIds": bool(file.ids),
        "fields": file.columns,
        "cells": [name for name, _ in others],
        "rows": list(rows),
    }


def _notes(found: Duplicates | Matches, items: Items, files: list[FileRows]) -> list[str]:
    """Return what a reader must know about this page's limits and its start."""
    notes = []
    if found.records:
        notes.append(
            "The questions come first, as your answers to them teach most. The command learns from "
            "all your decisions, so it may treat undecided rows differently than is shown here."
        )
    elif isinstance(found, Matches) and found.one_to_one:
        notes.append(
            "The command pairs the rows anew around your decisions, so rows that you leave "
            "undecided may get other partners than are shown here."
        )
    if lines := len(found.decisions.lines):
        unfit = lines - len(found.decisions.fitted)
        notes.append(
            f"The page starts with your {counted(lines, 'earlier decision')}"
            + (f", of which {unfit:,} fit no row now" if unfit else "")
            + ". The download holds them all."
        )
    if items.left_out:
        notes.append(
            f"The page is full. The model alone decides on {counted(items.left_out, 'more row')}."
        )
    if any(len(file.names) - len(file.columns) > _MOST_OTHER_COLUMNS + 1 for file in files):
        notes.append(f"A row shows the first {_MOST_OTHER_COLUMNS} of its other columns.")
    return notes


def _digest(content: object) -> str:
    return json_sha256(content)[:_DIGEST_LENGTH]

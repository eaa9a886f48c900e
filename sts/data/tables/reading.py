"""A user's file as a set of pairs with gold scores."""

import logging
from pathlib import Path

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import SEMEVAL_SCALE, PairSet, Scale
from sts.data.tables.grid import as_text
from sts.data.tables.layout import DEFAULT_LAYOUT, Layout, option
from sts.data.tables.lines import SEMEVAL_NAME, semeval_name
from sts.data.tables.opening import Input, input_paths
from sts.data.tables.scores import check_scale, infer_scale, parse_scores, refuse_stray_score
from sts.data.tables.table import Row, Table, open_table
from sts.errors import DataError

log = logging.getLogger(__name__)


def read_pairs(source: Input, layout: Layout = DEFAULT_LAYOUT) -> PairSet:
    """All pairs of a file, in memory. Without a column of scores, each is unscored."""
    paths = input_paths(source)
    with open_table(source, layout) as table:
        rows = list(table)
        gold, scale = _gold(table, rows)
        return PairSet(
            name=_set_name(paths[0]),
            source="+".join(map(str, paths)),
            pairs=tuple((row.texts[0], row.texts[1]) for row in rows),
            gold=gold,
            rows=np.array([row.line for row in rows]),
            scale=scale,
            semeval_output=semeval_name(paths[0], "output"),
            groups=_groups(table, rows),
        )


def _set_name(path: Path) -> str:
    if semeval := SEMEVAL_NAME.fullmatch(path.name):
        return semeval["set"].removeprefix("surprise.")
    return "stdin" if str(path) == "-" else path.stem


def _gold(table: Table, rows: list[Row]) -> tuple[Floats, Scale]:
    declared = table.layout.scale or (SEMEVAL_SCALE if table.grid.format == "semeval" else None)
    label = table.label_column()
    if label is None:
        log.warning("%s: found no scores. If it has any, use %s.", table.name, option("label"))
        return np.full(len(rows), np.nan), declared or SEMEVAL_SCALE
    lines = [row.line for row in rows]
    gold = parse_scores([row.cells[label] for row in rows], lines, table.layout.decimal, table.name)
    if declared:
        check_scale(gold, lines, declared, table.name)
    else:
        refuse_stray_score(gold, lines, table.name)
        _refuse_total(gold, rows, table.name)
    scale = declared or infer_scale(gold)
    unscored = int(np.isnan(gold).sum())
    log.info(
        "%s: scores from %s, on the scale %s%s%s.",
        table.name,
        table.columns[label],
        scale,
        "" if declared else f" (inferred; declare it with {option('scale')})",
        f"; {unscored:,} of {len(rows):,} pairs have none" if unscored else "",
    )
    return gold, scale


def _refuse_total(gold: Floats, rows: list[Row], name: str) -> None:
    """A spreadsheet's closing sum would pass for a pair, and widen the scale."""
    lacks_text = not all(map(str.strip, rows[-1].texts))
    if lacks_text and len(rows) > 1 and gold[-1] > infer_scale(gold[:-1]).high:
        raise DataError(
            f"{name}, line {rows[-1].line}: this looks like a total, with a score of {gold[-1]:g} "
            f"and an empty text. Remove it, or declare the scale with {option('scale')}."
        )


def _groups(table: Table, rows: list[Row]) -> tuple[str, ...] | None:
    if table.group_column is None:
        return None
    groups = tuple(as_text(row.cells[table.group_column]).strip() for row in rows)
    if "" in groups:
        raise DataError(
            f"{table.name}, line {rows[groups.index('')].line}: the group in "
            f"{table.columns[table.group_column]} is blank. Every row needs one."
        )
    return groups

"""Reads SemEval's gold and output files: a score on each line, then perhaps a confidence."""

import logging
import math
import re
from pathlib import Path

import numpy as np

from sts.data.formats.decoding import open_text
from sts.data.scores import is_missing
from sts.support.arrays import Floats
from sts.support.errors import DataError

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_FEWEST_ROW_NUMBERS = 7  # Scores can count from 0 to 5, and no further.


def read_scores(path: Path) -> Floats:
    """A number for every line, NaN for a blank one."""
    lines = [line.strip(" \r\n") for line in open_text(path, str(path), None).lines()]
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise DataError(f"{path} holds no scores.")
    has_points = any("." in line for line in filled)
    commas_separate = has_points and all("," in line for line in filled)
    separator = re.compile(r"\s*[\t;,]\s*| +" if commas_separate else r"\s*[\t;]\s*| +")
    rows = [[cell.strip('"') for cell in separator.split(line)] for line in lines]
    if not has_points and any("," in cells[0] for cells in rows):
        log.info("%s: commas are read as decimal marks.", path)
        rows = [[cell.replace(",", ".") for cell in cells] for cells in rows]
    scores = np.array([_score(cells, path, line) for line, cells in enumerate(rows, start=1)])
    _refuse_row_numbers(scores, path)
    return scores


def _score(cells: list[str], path: Path, line: int) -> float:
    score, *rest = (cell.replace("−", "-") for cell in cells)
    confidence = [cell for cell in rest if cell]
    # The confidence plays no part, but anything else there means that this is another format.
    fits = len(confidence) <= 1 and all(_NUMBER.fullmatch(c) or is_missing(c) for c in confidence)
    if fits and is_missing(score):
        return math.nan
    if fits and _NUMBER.fullmatch(score) and math.isfinite(float(score)):
        return float(score)
    raise DataError(
        f"{path}, line {line}: {' '.join(cells)[:60]!r} is not a score. Each line holds one "
        "number, then perhaps a tab and a confidence, and there is no header."
    )


def _refuse_row_numbers(scores: Floats, path: Path) -> None:
    known = scores[~np.isnan(scores)]
    if len(known) >= _FEWEST_ROW_NUMBERS and (np.diff(known) == 1).all():
        raise DataError(f"{path} starts each line with a row number. The score must come first.")

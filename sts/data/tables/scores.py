"""Reads gold scores as people write them, and works out their scale."""

import math
import re
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import SEMEVAL_SCALE, UNIT_SCALE, Scale
from sts.data.tables.grid import Cell, as_text, is_number, narrow
from sts.data.tables.layout import option
from sts.errors import DataError

_TRUTHS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_MAYBE_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")
_USUAL_SCALES = (
    UNIT_SCALE,
    Scale(-1.0, 1.0),
    Scale(1.0, 5.0),
    SEMEVAL_SCALE,
    Scale(0.0, 10.0),
    Scale(0.0, 100.0),
)


def is_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING


def is_score(text: str) -> bool:
    # A lone y or n is read as a score, but is too often a name to be the sign of one.
    return is_number(text) or text.strip().casefold() in ("yes", "no", "true", "false")


def parse_scores(
    cells: Sequence[Cell], lines: Sequence[int], decimal: str | None, name: str
) -> Floats:
    """One column as numbers: yes as 1, no as 0, and NaN where a score is missing."""
    texts = [narrow(as_text(cell)).strip() for cell in cells]
    with_comma = [(line, text) for line, text in zip(lines, texts, strict=True) if "," in text]
    if not decimal and with_comma and all(_MAYBE_THOUSANDS.fullmatch(t) for _, t in with_comma):
        line, text = with_comma[0]
        raise DataError(
            f"{name}, line {line}: the comma in {text!r} may be a decimal mark or may separate "
            f"thousands. Set {option('decimal')} to `comma` or `point`."
        )
    scores = np.empty(len(texts))
    for position, (cell, text) in enumerate(zip(cells, texts, strict=True)):
        try:
            scores[position] = _parse(text, decimal if isinstance(cell, str) else ".")
        except ValueError:
            raise DataError(
                f"{name}, line {lines[position]}: the score {text[:40]!r} is not a number, yes or "
                f"no. Mend it or leave it blank, or choose another column with {option('label')}."
            ) from None
    _refuse_mixed_kinds(texts, scores, lines, name)
    return scores


def infer_scale(scores: Floats) -> Scale:
    """The narrowest usual scale that holds all scores, or else their own range."""
    known = scores[~np.isnan(scores)]
    if not known.size:
        return SEMEVAL_SCALE
    low, high = math.floor(known.min()), math.ceil(known.max())
    usual = (scale for scale in _USUAL_SCALES if scale.low <= low and high <= scale.high)
    return next(usual, Scale(float(min(low, 0)), float(max(high, low + 1))))


def check_scale(scores: Floats, lines: Sequence[int], scale: Scale, name: str) -> None:
    outside = np.flatnonzero((scores < scale.low) | (scores > scale.high))
    if outside.size:
        raise DataError(
            f"{name}, line {lines[outside[0]]}: the score {scores[outside[0]]:g} is outside the "
            f"scale {scale}. Mend it, or declare the right scale with {option('scale')}."
        )


def refuse_stray_score(scores: Floats, lines: Sequence[int], name: str) -> None:
    """A slip such as 45 for 4.5, or -1 for `unknown`, must not set the scale of a whole file."""
    known = np.sort(scores[~np.isnan(scores)])
    if known.size < 20:
        return
    strays = 1 + known.size // 200
    bulk = infer_scale(known[strays:-strays])
    if known[-1] > 2 * bulk.high or known[0] < 0 <= bulk.low == known[0] + 1:
        check_scale(scores, lines, Scale(min(bulk.low, 0.0), bulk.high), name)


def _parse(text: str, decimal: str | None) -> float:
    if is_missing(text):
        return math.nan
    if text.casefold() in _TRUTHS:
        return _TRUTHS[text.casefold()]
    if not is_number(text):
        raise ValueError(text)
    digits = text.removesuffix("%").replace("−", "-").strip()
    if decimal:
        grouping = re.escape("," if decimal == "." else ".")
        digits = re.sub(rf"{grouping}(?=\d{{3}}\b)", "", digits)
    score = float(digits if decimal == "." else digits.replace(",", "."))
    if math.isinf(score):
        raise ValueError(text)
    return score


def _refuse_mixed_kinds(texts: list[str], scores: Floats, lines: Sequence[int], name: str) -> None:
    """`yes` beside 4.5, or 80% beside 0.8, share no scale."""
    has_truths = any(text.casefold() in _TRUTHS for text in texts)
    has_percent = any(text.endswith("%") for text in texts)
    for line, text, score in zip(lines, texts, scores, strict=True):
        if math.isnan(score) or score == 0:
            continue
        if (has_truths and score != 1) or (has_percent and not text.endswith("%")):
            others = "yes or no" if has_truths else "percentages"
            raise DataError(f"{name}, line {line}: the score is {text!r}, but others are {others}.")

"""Works out the scale of a file's scores, and finds values that cannot be on it."""

import math
import re

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.data.pairs import SEMEVAL_SCALE, UNIT_SCALE, Scale

# Fewer scores than this may miss the ends of their scale by chance.
ENOUGH_SCORES = 20
_USUAL_SCALES = (
    UNIT_SCALE,
    Scale(-1.0, 1.0),
    Scale(1.0, 5.0),
    SEMEVAL_SCALE,
    Scale(1.0, 7.0),
    Scale(0.0, 10.0),
    Scale(0.0, 100.0),
)
# 8 and 9 are left out, as they may be marks out of 10 or codes for a missing one.
_OTHER_TOPS = (2, 3, 4, 6, 12, 15, 20, 25, 30, 40, 50, 1000)
_MOST_UNUSED_AT_BOTTOM = 0.4
_MOST_CODES = 3
_USUAL_CODE = re.compile(r"-1|-9+|99+")
# Below this share of one answer, the most accurate rule may be never to give it.
_RARE_SHARE = 0.2


def own_range(scores: Floats) -> Scale:
    """Return the narrowest scale between whole numbers that holds the scores."""
    low = math.floor(scores.min())
    return Scale(float(low), float(max(math.ceil(scores.max()), low + 1)))


def usual_scale(scores: Floats) -> Scale:
    """Return the narrowest of the commonest scales that holds the scores, or else their range."""
    low, high = scores.min(), scores.max()
    fitting = (scale for scale in _USUAL_SCALES if scale.low <= low and high <= scale.high)
    return next(fitting, own_range(scores))


def sure_scale(scores: Floats) -> Scale | None:
    """Return the scale that the scores fill, or None if they leave it in doubt."""
    levels, (lowest, top), usual = set(scores.tolist()), own_range(scores), usual_scale(scores)
    if levels == {1, 2}:  # Either may stand for yes.
        return None
    if levels == set(range(1, 10)):
        return Scale(1.0, 9.0)
    # On a fine scale, the very top is seldom given.
    is_fine = len(levels) > 11
    nears_top = 60 < top < 100 or (is_fine and top == 9)
    if usual in _USUAL_SCALES and (top == usual.high or nears_top):
        return Scale(1.0, 10.0) if (lowest, usual.high) == (1, 10) else usual
    if lowest < 0:
        end = 100.0 if 80 < top < 100 else top
        is_usual = end in (*_OTHER_TOPS, *(scale.high for scale in _USUAL_SCALES))
        if is_usual and -end <= lowest < -0.8 * end:
            return Scale(-end, end)
    if is_fine and usual not in _USUAL_SCALES:  # Such as standardised scores, which have no ends.
        return Scale(min(lowest, 0.0), top)
    bottom = 1.0 if lowest >= 1 and top < 10 else 0.0
    is_filled = 0 <= scores.min() - bottom <= _MOST_UNUSED_AT_BOTTOM * (top - bottom)
    return Scale(bottom, top) if top in _OTHER_TOPS and is_filled else None


def stray_values(scores: Floats) -> list[float]:
    """Return the values that stand apart, as a code (-99) or a slip (45 for 4.5) does."""
    values, counts = np.unique(scores, return_counts=True)
    if len(scores) < ENOUGH_SCORES:
        return _usual_codes(values)
    is_common = counts > _RARE_SHARE * len(scores)
    if values.tolist() == [-1, 0, 1] and is_common[0]:
        return []
    if values[0] >= 0 and values[-1] == SEMEVAL_SCALE.high and is_common[-1]:
        return []  # Marks such as 0, 1, 2 and 5 need not be evenly spaced.
    above = _strays_above(values[values >= 0], counts[values >= 0])
    return _strays_below(values[: len(values) - len(above)]) + above


def rare_rows(gold: Floats | Mask) -> Mask | None:
    """Return the rows of the rare answer, or None unless the labels are yes/no and one is rare."""
    if set(np.unique(gold).tolist()) != {0, 1}:
        return None
    return next((rows for rows in (gold == 1, gold == 0) if rows.mean() <= _RARE_SHARE), None)


def _usual_codes(values: Floats) -> list[float]:
    """Return the values that are common codes, and off the usual scale that holds the others."""
    is_code = np.array([_USUAL_CODE.fullmatch(f"{value:g}") is not None for value in values])
    if is_code.all():
        return []
    top = usual_scale(np.abs(values[~is_code])).high
    bottom = -top if top == 1 or values[~is_code].min() < 0 else 0
    return values[is_code & ((values < bottom) | (values > top))].tolist()


def _strays_above(values: Floats, counts: Ints) -> list[float]:
    """Return the few highest values, if a gap or their rarity sets them off from the rest."""
    for cut in range(max(2, len(values) - _MOST_CODES), len(values)):
        rest, gap = values[:cut], values[cut] - values[cut - 1]
        is_apart = gap > 1.5 * np.diff(rest).max()
        is_lone = counts[cut:].sum() <= 1 + counts.sum() // 200
        is_beyond = values[cut] > usual_scale(rest).high
        is_far = is_apart and gap > max(2, 0.75 * np.ptp(rest))
        if is_far or (is_beyond and (is_apart or is_lone)):
            return values[cut:].tolist()
    return []


def _strays_below(values: Floats) -> list[float]:
    """Return the few negative values, unless they are the lower half of a scale like -3 to 3."""
    if len(values) < 3 or values[-1] <= 0:
        return []
    top = math.ceil(values[-1])
    far, near = values[values < -2 * top], values[(-2 * top <= values) & (values < 0)]
    mirrors_top = len(near) > 1 and near[0] == -top
    are_codes = len(near) <= _MOST_CODES and (near % 1 == 0).all() and not mirrors_top
    return far.tolist() + (near.tolist() if are_codes else []) if len(far) <= _MOST_CODES else []

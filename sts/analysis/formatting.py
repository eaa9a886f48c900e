"""How figures are written, the same in the terminal, the report and the docs."""

import math

from sts.evaluation.correlation import Interval

METRIC_TITLES = {
    "pearson/pooled": "pooled r (ALL)",
    "pearson/pooled_normalised": "normalised (ALLnrm)",
    "spearman/pooled": "pooled Spearman",
    "cv/pearson": "cross-validated r",
}
SAMPLE_CAVEAT = "The sample is model-labelled: for trying things out, not a result to cite."


def figure(value: float | None, signed: bool = False) -> str:
    """Three decimals. None is a figure that does not apply, NaN one that is undefined."""
    if value is None:
        return ""
    if math.isnan(value):
        return "undefined"
    return f"{value:+.3f}" if signed else f"{value:.3f}"


def interval(bounds: Interval, signed: bool = False) -> str:
    if math.isnan(bounds.low):
        return "undefined"
    return f"[{figure(bounds.low, signed)}, {figure(bounds.high, signed)}]"


def rate(per_second: float | None) -> str:
    """Two significant digits, which is all that a timing is good for."""
    return "" if per_second is None else f"{float(f'{per_second:.2g}'):,.0f}"

"""This module draws the report's charts, for its page and as files for a paper."""

import io
import logging
import math
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sts.analysis.report.page import Chart
from sts.analysis.report.table import one_line
from sts.evaluation.correlation import Interval
from sts.evaluation.formatting import marked

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

_WIDTH = 10.0
_MISSING_GLYPH = "missing from font"
_WITHOUT_DATE = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# Okabe and Ito's colours stay apart for colour-blind readers. The markers differ too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_MARKERS = "os^vP"
_STYLE = {
    # Text stays text, so that the browser finds a font for any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "sts",
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3af",
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#dfe3e9",
    "legend.frameon": False,
}


class Point(NamedTuple):
    value: float
    interval: Interval
    published: float | None = None


class CurvePoint(NamedTuple):
    x: float
    mean: float
    deviation: float


def chart(title: str, draw: Callable[[], "Figure"], caption: str = "") -> Chart:
    """Return a chart in the report's style, which keeps a `$` from starting a formula."""

    @cache
    def image(format: str) -> bytes:
        from matplotlib import rc_context

        saved = io.BytesIO()
        with rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", f".*{_MISSING_GLYPH}")
            dpi = 300 if format == "pdf" else 150
            draw().savefig(saved, format=format, dpi=dpi, metadata=_WITHOUT_DATE[format])
        if format == "pdf" and any(_MISSING_GLYPH in str(each.message) for each in caught):
            log.warning("The PDF of %r lacks some characters. Its SVG has them all.", title)
        return saved.getvalue()

    return Chart(title, image, caption)


def forest(
    series: Mapping[str, Mapping[str, Point]],
    rows: Sequence[str],
    axis: str,
    *,
    reference: float | None = None,
    marks: tuple[str, Mapping[str, float]] | None = None,
) -> "Figure":
    """Draw a band for each row, and in it a point with its interval for each system of `series`.

    `reference` is a line through all rows; `marks` is a name and a value for some of the rows.
    """
    legend_rows = math.ceil((len(series) + 2) / 3) if len(series) > 1 or marks else 0
    figure = _figure(0.7 + len(rows) * (0.13 + 0.13 * len(series)) + 0.25 * legend_rows)
    axes = figure.add_subplot()
    legend = []
    for number, (name, points) in enumerate(series.items()):
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        offset = (number + 1) / (len(series) + 1) - 0.5
        for row, point in points.items():
            y = rows.index(row) + offset
            axes.plot(point.interval, (y, y), color=colour, linewidth=1.6)
            axes.plot(point.value, y, marker, color=colour, markersize=5.5, zorder=3)
            if point.published is not None:
                axes.plot(point.published, y, "D", color=colour, markersize=6, mfc="white")
        legend.append((axes.plot([], [], marker=marker, color=colour)[0], name))
    if any(each.published is not None for points in series.values() for each in points.values()):
        diamond = axes.plot([], [], "D", color="#566070", markersize=5, mfc="white")[0]
        legend.append((diamond, "A run's published counterpart"))
    if marks:
        for row, value in marks[1].items():
            y = rows.index(row)
            line = axes.plot((value, value), (y - 0.42, y + 0.42), ":", color="#333333", zorder=1)
        legend.append((line[0], marks[0]))
    if reference is not None:
        axes.axvline(reference, color="#566070", linewidth=1, zorder=1)
    _bands(axes, rows)
    axes.set_xlabel(axis)
    if len(legend) > 1:
        _legend(figure, legend)
    return figure


def bars(
    panels: Mapping[str, Mapping[str, Sequence[float]]], groups: Sequence[str], x: str, y: str
) -> "Figure":
    """Draw a panel for each key, with a bar for each series in each group, and none for NaN."""
    columns = min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = _figure(0.9 + 2.3 * rows)
    for position, (title, series) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, position)
        width, legend = 0.8 / len(series), []
        for number, (name, heights) in enumerate(series.items()):
            places = np.arange(len(groups)) + (number + 0.5) * width - 0.4
            colour, hatch = _COLOURS[number % len(_COLOURS)], "//" * (number // len(_COLOURS))
            legend.append((axes.bar(places, heights, width, color=colour, hatch=hatch), name))
        axes.axhline(0, color="#566070", linewidth=0.8)
        axes.set_xticks(range(len(groups)), [_label(each, 16) for each in groups])
        axes.set_title(_label(title, 40))
        axes.set_xlabel(x)
        axes.set_ylabel("" if (position - 1) % columns else y)
        axes.grid(axis="y")
    _legend(figure, legend)
    return figure


def curves(series: Mapping[str, Sequence[CurvePoint]], x: str, y: str) -> "Figure":
    """Draw a line for each series over a logarithmic axis, in a band of one deviation."""
    figure = _figure(3.2 + 0.22 * len(series), width=6.0)
    axes = figure.add_subplot(xscale="log", xlabel=x, ylabel=y)
    lines = []
    for number, points in enumerate(series.values()):
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        places, mean, deviation = np.array(points).T
        lines += axes.plot(places, mean, marker=marker, color=colour, markersize=5)
        axes.fill_between(
            places, mean - deviation, mean + deviation, color=colour, alpha=0.15, lw=0
        )
    sizes = sorted({point.x for points in series.values() for point in points if point.x})
    ticks = sizes[:1]
    for size in sizes:
        if size / ticks[-1] > (sizes[-1] / sizes[0]) ** 0.09:  # Closer labels would overlap.
            ticks.append(size)
    axes.set_xticks(ticks, [f"{size:,.0f}" for size in ticks])
    axes.minorticks_off()
    axes.grid()
    if any(series):
        figure.legend(lines, [_label(name, 70) for name in series], loc="outside upper center")
    return figure


def _figure(height: float, width: float = _WIDTH) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _bands(axes: "Axes", rows: Sequence[str]) -> None:
    for position in range(0, len(rows), 2):
        axes.axhspan(position - 0.5, position + 0.5, color="#f4f6f9", linewidth=0, zorder=0)
    axes.set_yticks(range(len(rows)), [_label(row, 45) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _legend(figure: "Figure", entries: Sequence[tuple[Any, str]]) -> None:
    labels = [_label(name, 60) for _, name in entries]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    columns = min(130 // (longest + 8), 3 if len(labels) in (5, 6) else 4)
    figure.legend([each for each, _ in entries], labels, loc="outside upper center", ncols=columns)


def _label(text: str, width: int) -> str:
    """Wrap a name, and cut a long one short, but never its mark."""
    name = text.removesuffix(mark := marked("", True))
    lines = textwrap.wrap(one_line(name), width, max_lines=3, placeholder="…")
    return "\n".join(lines if name == text else [*lines, mark.strip()])

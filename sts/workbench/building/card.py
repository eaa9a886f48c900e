"""Writes a built model's card, which says what it is made of and what it gains."""

import math
from textwrap import fill
from typing import Any

from sts.data.sets import DATA_SETS
from sts.evaluation.correlation import Interval
from sts.evaluation.formatting import figure, interval
from sts.model.model import Model
from sts.runner.exposure import Exposure
from sts.workbench.building.gain import LEVEL, OTHERS, SEMEVAL


def write_card(model: Model, encoder: str, inside: float | None, sample: int) -> str:
    """Return the card in Markdown.

    Args:
        model: The model, whose `training` has its gains.
        encoder: The encoder's name, with its settings.
        inside: The share of SemEval's labels that lie inside the model's intervals, if any.
        sample: How many pairs of each other corpus were drawn.
    """
    gains, ready = model.training["gains"], model.start_edition
    collections = dict.fromkeys(DATA_SETS[name].collection for name in model.training["sets"])
    seen = Exposure.of_groups([model.features.groups["encoder"]])
    origin = (
        f"It scores English texts on the scale {model.scale}. It adds the encoder's features to "
        f"those of `{ready}`, and learned from {model.training['pairs']:,} pairs of "
        f"{', '.join(collections)}, some of which are for non-commercial use only."
    )
    method = "The figures are Pearson r, and each gain is over the encoder's cosine."
    if OTHERS in gains:
        method += (
            f' "{OTHERS.capitalize()}" is the mean of the rows below it, each a sample of about '
            f"{sample:,} pairs."
        )
    method += " Pairs and corpora that the model is known to have seen are left out."
    if not seen.is_complete:
        method += " What the encoder has seen is unknown, so it may have met some of the rest."
    paragraphs = [origin, method]
    if inside is not None:
        paragraphs.append(
            f"Its {LEVEL:.0%} intervals hold {inside:.1%} of the labels of {SEMEVAL}."
        )
        own = gains[SEMEVAL]
        if None not in own.values() and own["model"] <= own["ready"]:
            paragraphs.append(f"On {SEMEVAL}, `{ready}` does as well without this encoder.")
    first, *rest = (fill(each, 100, break_on_hyphens=False) for each in paragraphs)
    header = ("", "The cosine", "This model", "Gain", "95% interval", f"`{ready}`")
    table = _table([header, *((name, *_cells(row)) for name, row in gains.items())])
    return "\n\n".join([f"# A model built on `{encoder}`", first, table, *rest]) + "\n"


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    # Adding zero turns -0.0 into 0.0.
    own = {
        name: math.nan if value is None else round(value, 3) + 0.0 for name, value in row.items()
    }
    return (
        figure(own["cosine"]),
        figure(own["model"]),
        figure(own["gain"], signed=True),
        interval(Interval(own["gain_low"], own["gain_high"]), signed=True),
        figure(own["ready"]),
    )


def _table(rows: list[tuple[str, ...]]) -> str:
    """Return a table whose columns line up, as the card is also printed."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [[name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows]
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

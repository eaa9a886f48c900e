"""How a system varies across corpora, and trails the best on each (Vo and Popescu, section 3.1)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sts.analysis.cohorts import Cohort
from sts.evaluation.published import PUBLISHED


class Best(NamedTuple):
    system: str
    pearson: float


@dataclass(frozen=True)
class Spread:
    run: str
    lowest: float
    highest: float
    gaps: dict[str, float]
    """By set, the best r less this run's."""

    @property
    def width(self) -> float:
        return self.highest - self.lowest


def best_by_set(cohort: Cohort) -> dict[str, Best]:
    """Among the runs and the published systems. A set on which none has an r is left out."""
    systems = [
        (run, {name: row.pearson for name, row in rows.items()})
        for run, rows in cohort.results.items()
    ]
    systems += [(PUBLISHED[key].title, figures) for key, figures in cohort.published.items()]
    best = {}
    for name in cohort.sizes:
        entries = [Best(system, figures.get(name, math.nan)) for system, figures in systems]
        if defined := [each for each in entries if not math.isnan(each.pearson)]:
            best[name] = max(defined, key=lambda each: each.pearson)
    return best


def spreads(cohort: Cohort) -> list[Spread]:
    """A run that has no r where another has one gets NaN, and not a narrower spread."""
    best = best_by_set(cohort)
    found = []
    for run, rows in cohort.results.items():
        own = [rows[name].pearson for name in best]
        if not own or any(map(math.isnan, own)):
            own = [math.nan]
        gaps = {name: each.pearson - rows[name].pearson for name, each in best.items()}
        found.append(Spread(run, min(own), max(own), gaps))
    return found

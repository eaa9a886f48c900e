"""Compares our systems with published ones and encoders: `python -m experiments.presets`.

On an empty cache all systems take about six hours on two cores. Each row is published as it comes.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sts
from experiments.pages import publish_rows, published_rows
from sts.analysis.diagnostics.contrast import contrast
from sts.analysis.report.table import Cell, ReportColumn, ReportTable, percent
from sts.cli.streams import log_to_stderr
from sts.data.loading import load_sets
from sts.errors import StsError
from sts.evaluation.published import PUBLISHED
from sts.runner.protocol import POOLED

PAGE, SUITE = "findings/results.md", Path(__file__).with_suffix(".yaml")
YEARS = [f"sts{year}" for year in range(2012, 2018)]
EARLIER_YEARS = "earlier years"


class System(NamedTuple):
    title: str
    trained_on: str
    overrides: tuple[str, ...]


def _cosine(title: str, group: str) -> System:
    return System(title, "no STS labels", (f"features.groups=[{group}]", "learner=none"))


# Each row names its edition, as measuring a new one can take hours.
RECIPES = {
    recipe.partition("@")[0]: recipe
    for recipe in ("basic@2", "instant@1", "lexical", "fast@3", "balanced@1", "best@2")
}
SYSTEMS = {
    "baseline": System("Token cosine", "nothing", ("features=baseline",)),
    "minilm": _cosine("all-MiniLM-L6-v2, cosine", "embedding"),
    "mpnet": _cosine("all-mpnet-base-v2, cosine", "embedding_mpnet"),
    **{
        name: System(f"experiment={recipe}", EARLIER_YEARS, (f"experiment={recipe}",))
        for name, recipe in RECIPES.items()
    },
}
# From the organisers' overview papers, whose per-set figures are not among those of PUBLISHED.
LATER_WINNERS = {"sts2016": 0.778, "sts2017": 0.855}


def measure(system: System) -> dict[str, Any]:
    found = sts.benchmark([" ".join(system.overrides)], SUITE)
    if found.failures:
        raise StsError("\n".join(found.problems()))
    figures = found.table.iloc[0]
    records = {task: result.record for (_, task), result in found.results.items()}
    diagnostic = contrast(records[YEARS[-1]].models[POOLED])
    shares = diagnostic.by_kind | {"all": diagnostic.overall}
    spearman = [records[data].metrics.values["spearman/pooled"] for data in YEARS[:-1]]
    return {
        "years": figures[YEARS].tolist(),
        "stsb": float(figures["stsb"]),
        "spearman": float(np.mean(spearman)),
        "contrast": {kind: share.value for kind, share in shares.items()},
    }


def results_table(measured: dict[str, Any]) -> ReportTable:
    rows: list[list[Cell]] = []
    for name in ("thesis_two_phase", "multilayer", "winner"):
        means = [_mean_in_paper(name, data) for data in YEARS]
        trained_on = "its own choice of data" if name == "winner" else EARLIER_YEARS
        mean = float(np.mean(means)) if None not in means else None  # type: ignore[arg-type]
        rows.append([f"{PUBLISHED[name].title}, published", trained_on, *means, mean, None, None])
    for name, system in SYSTEMS.items():
        if figures := measured.get(name):
            years = figures["years"]
            rest = [float(np.mean(years)), figures["stsb"], figures["spearman"]]
            rows.append([system.title, system.trained_on, *years, *rest])
    years_shown = [data.removeprefix("sts") for data in YEARS]
    return ReportTable(
        "", ["System", "Trained on", *years_shown, "Mean", "STS-B", "Spearman"], rows
    )


def contrast_table(measured: dict[str, Any]) -> ReportTable:
    shares = {
        SYSTEMS[name].title: measured[name]["contrast"] for name in SYSTEMS if name in measured
    }
    kinds = [ReportColumn(kind, percent) for kind in next(iter(shares.values()))]
    return ReportTable(
        "", ["System", *kinds], [[title, *row.values()] for title, row in shares.items()]
    )


def _mean_in_paper(system: str, data: str) -> float | None:
    sizes = {each.source: len(each.scored()) for each in load_sets([data])}
    later = LATER_WINNERS.get(data) if system == "winner" else None
    return PUBLISHED[system].weighted_mean(sizes) or later


def published_mean(system: System) -> float:
    """Return a system's mean r over the six years, as the table of results has it."""
    return float(published_rows(PAGE, "results")[system.title].split("|")[3 + len(YEARS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help=f"of {', '.join(SYSTEMS)}")
    names = parser.parse_args().names
    if unknown := set(names) - set(SYSTEMS):
        parser.error(f"there is no system {min(unknown)}")
    log_to_stderr()
    titles = [system.title for system in SYSTEMS.values()]
    papers = [str(row[0]) for row in results_table({}).rows]
    for name in names or SYSTEMS:
        measured = {name: measure(SYSTEMS[name])}
        publish_rows(PAGE, "results", results_table(measured).markdown(), [*papers, *titles])
        publish_rows(PAGE, "contrast", contrast_table(measured).markdown(), titles)


if __name__ == "__main__":
    main()

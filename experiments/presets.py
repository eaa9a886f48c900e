"""Compares our systems with published ones and encoders: `python -m experiments.presets`.

On an empty cache the encoders take most of an hour on two cores.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from experiments.pages import publish
from experiments.runs import mean_r, tracked_run
from sts.analysis.diagnostics.contrast import contrast
from sts.analysis.report.table import Cell, Column, Table, percent
from sts.data.loading import load_sets
from sts.evaluation.published import PUBLISHED
from sts.runner.protocol import POOLED
from sts.storage.atomic import write_json

PAGE, STUDY = "findings/results.md", "presets"
YEARS = [f"sts{year}" for year in range(2012, 2018)]
MEASURED = Path("outputs", "presets.json")
EARLIER_YEARS = "earlier years"


class System(NamedTuple):
    title: str
    trained_on: str
    overrides: tuple[str, ...]


def _cosine(title: str, group: str) -> System:
    return System(title, "no STS labels", (f"features.groups=[{group}]", "learner=none"))


SYSTEMS = {
    "baseline": System("Token cosine", "nothing", ("features=baseline",)),
    "minilm": _cosine("all-MiniLM-L6-v2, cosine", "embedding"),
    "mpnet": _cosine("all-mpnet-base-v2, cosine", "embedding_mpnet"),
    **{
        name: System(f"experiment={name}", EARLIER_YEARS, (f"experiment={name}",))
        for name in ("basic", "lexical", "fast", "best")
    },
}
# From the organisers' overview papers, whose per-set figures are not among those of PUBLISHED.
LATER_WINNERS = {"sts2016": 0.778, "sts2017": 0.855}


def measure(system: System) -> dict[str, Any]:
    records = {data: tracked_run(STUDY, *system.overrides, f"data={data}") for data in YEARS}
    benchmark = tracked_run(STUDY, *system.overrides, "data=stsb")
    diagnostic = contrast(records[YEARS[-1]].models[POOLED])
    shares = diagnostic.by_kind | {"all": diagnostic.overall}
    spearman = [records[data].metrics.values["spearman/pooled"] for data in YEARS[:-1]]
    return {
        "years": [mean_r(record) for record in records.values()],
        "stsb": mean_r(benchmark),
        "spearman": float(np.mean(spearman)),
        "contrast": {kind: share.value for kind, share in shares.items()},
    }


def results_table(measured: dict[str, Any]) -> Table:
    rows: list[list[Cell]] = []
    for name in ("thesis_two_phase", "multilayer", "winner"):
        means = [_published_mean(name, data) for data in YEARS]
        trained_on = "its own choice of data" if name == "winner" else EARLIER_YEARS
        mean = float(np.mean(means)) if None not in means else None  # type: ignore[arg-type]
        rows.append([f"{PUBLISHED[name].title}, published", trained_on, *means, mean, None, None])
    for name, system in SYSTEMS.items():
        if figures := measured.get(name):
            years = figures["years"]
            rest = [float(np.mean(years)), figures["stsb"], figures["spearman"]]
            rows.append([system.title, system.trained_on, *years, *rest])
    years_shown = [data.removeprefix("sts") for data in YEARS]
    return Table("", ["System", "Trained on", *years_shown, "Mean", "STS-B", "Spearman"], rows)


def contrast_table(measured: dict[str, Any]) -> Table:
    shares = {
        SYSTEMS[name].title: measured[name]["contrast"] for name in SYSTEMS if name in measured
    }
    kinds = [Column(kind, percent) for kind in next(iter(shares.values()))]
    return Table("", ["System", *kinds], [[title, *row.values()] for title, row in shares.items()])


def _published_mean(system: str, data: str) -> float | None:
    sizes = {each.source: len(each.scored()) for each in load_sets([data])}
    later = LATER_WINNERS.get(data) if system == "winner" else None
    return PUBLISHED[system].weighted_mean(sizes) or later


def read_measured() -> dict[str, Any]:
    return json.loads(MEASURED.read_bytes()) if MEASURED.exists() else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help=f"of {', '.join(SYSTEMS)}")
    names = parser.parse_args().names
    if unknown := set(names) - set(SYSTEMS):
        parser.error(f"there is no system {min(unknown)}")
    for name in names or SYSTEMS:
        figures = measure(SYSTEMS[name])
        write_json(MEASURED, read_measured() | {name: figures})
    measured = read_measured()
    results, contrasts = results_table(measured).markdown(), contrast_table(measured).markdown()
    if measured.keys() >= SYSTEMS.keys():
        publish(PAGE, "results", results)
        publish(PAGE, "contrast", contrasts)
    else:
        print(results, contrasts, "The docs are rewritten once every system is measured.", sep="\n")


if __name__ == "__main__":
    main()

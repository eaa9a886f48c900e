"""Compares our systems with published ones and encoders: `python -m experiments.presets`.

On an empty cache the encoders take most of an hour on two cores.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sts
from experiments.pages import publish
from sts.analysis.diagnostics.contrast import contrast
from sts.analysis.report.table import Cell, Column, Table, percent
from sts.cli.streams import log_to_stderr
from sts.data.loading import load_sets
from sts.errors import StsError
from sts.evaluation.published import PUBLISHED
from sts.runner.protocol import POOLED
from sts.storage.atomic import write_json

PAGE, SUITE = "findings/results.md", Path(__file__).with_suffix(".yaml")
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
    log_to_stderr()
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

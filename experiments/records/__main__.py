"""Measures `--records` beside Splink: `python -m experiments.records [accuracy] [speed]`.

It needs the `bench` extra, and takes about five minutes on two cores.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from experiments.bench.comparison import timed
from experiments.linked_records import cora, febrl
from experiments.machine import machine
from experiments.pages import publish
from experiments.records import peer
from experiments.records.accuracy import after_decisions, ours, pairwise_f1
from experiments.records.people import people
from sts.analysis.report.table import Cell, ReportTable
from sts.arrays import Ints

PAGE = "findings/records.md"
_LISTS = {"Cora": (cora, peer.for_citations), "Febrl": (febrl, peer.for_people)}
_SIZES = (10_000, 100_000)


def accuracy() -> str:
    """Return the F1 on each whole list, and on the half that no choice was based on."""
    table: dict[str, list[Cell]] = {}
    for read, setup in _LISTS.values():
        own = read()
        theirs = peer.clusters(own.rows, setup(), peer.THRESHOLDS)
        found = {
            "sts --records": ours(own.rows),
            "sts --records, after 100 decisions": after_decisions(*own),
            "Splink, at even odds": theirs[0],
            "Splink, at its best threshold": max(
                theirs, key=partial(pairwise_f1, entities=own.entities)
            ),
        }
        held_out = own.entities % 2 == 1
        for system, clusters in found.items():
            row = table.setdefault(system, [system])
            row += (pairwise_f1(clusters[part], own.entities[part]) for part in (..., held_out))
    header = ["System", *(title for name in _LISTS for title in (name, "Its held-out half"))]
    return ReportTable("", header, list(table.values())).markdown()


def speed() -> str:
    """Return the time and the F1 of both systems on lists of two lengths."""
    systems: dict[str, Callable[[pd.DataFrame], Ints]] = {
        "sts --records": ours,
        "Splink": lambda rows: peer.clusters(rows, peer.for_people(), peer.THRESHOLDS[:1])[0],
    }
    lists = list(map(people, _SIZES))
    table: list[list[Cell]] = []
    for name, system in systems.items():
        system(febrl().rows)  # This pays for the imports.
        runs = [timed(partial(system, own.rows)) for own in lists]
        seconds = np.array([run.seconds for run in runs])
        f1 = (pairwise_f1(run.result, own.entities) for run, own in zip(runs, lists, strict=True))
        table.append([name, *(f"{own:.1f}" for own in (*seconds, seconds[1] / seconds[0])), *f1])
    header = ["System", *(f"Seconds, {n:,} rows" for n in _SIZES), "Ratio"]
    header += (f"F1, {n:,} rows" for n in _SIZES)
    return f"{ReportTable('', header, table).markdown().strip()}\n\nOn {machine()}."


PARTS = {"accuracy": accuracy, "speed": speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    for name in parts or PARTS:
        publish(PAGE, name, PARTS[name]())


if __name__ == "__main__":
    main()

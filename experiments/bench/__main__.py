"""Times each piece of work beside its peer: `make bench`, or `make bench ARGS="NAME ..."`.

A benchmark is a module of this package whose `compare()` returns a list of `Comparison`s.
"""

import argparse
import sys

from experiments.bench.comparison import Comparison, in_new_process, run_benchmark
from experiments.machine import machine
from experiments.pages import publish
from sts.analysis.report.table import ReportColumn, ReportTable

# A table is published when all of its benchmarks have run.
TABLES = {"models": ("instant", "fast", "multilingual"), "bench": ("phase_one", "wordnet", "mteb")}
BENCHMARKS = [name for names in TABLES.values() for name in names]


def table(comparisons: list[Comparison]) -> str:
    """Return the comparisons as a Markdown table."""
    seconds = [ReportColumn(name, _figure) for name in ("sts, s", "Peer, s")]
    ratio = ReportColumn("Times faster", _figure)
    rows = [(c.work, c.peer, c.seconds, c.peer_seconds, c.ratio, c.agreement) for c in comparisons]
    return ReportTable("", ["Work", "Peer", *seconds, ratio, "Agreement"], rows).markdown()


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    chosen = parser.parse_args().names
    if unknown := [name for name in chosen if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    for place, names in TABLES.items():
        if wanted := [name for name in names if name in (chosen or names)]:
            _run(wanted, place if len(wanted) == len(names) else None)


def _run(names: list[str], place: str | None) -> None:
    comparisons = []
    for name in names:
        print(f"Benchmark {name}", file=sys.stderr)
        comparisons += in_new_process(run_benchmark, name)
    figures = f"{table(comparisons).strip()}\n\nOn {machine()}."
    if differing := [each.work for each in comparisons if not each.agrees]:
        sys.exit(f"{figures}\n\nResults differ from the peer's: {'; '.join(differing)}.")
    if place:
        publish("findings/speed.md", place, figures)
    else:
        print(figures)


if __name__ == "__main__":
    main()

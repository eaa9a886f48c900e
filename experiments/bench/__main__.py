"""Times each piece of work beside its peer: `make bench`, or `make bench ARGS="NAME ..."`.

A benchmark is a module of this package whose `compare()` returns a list of `Comparison`s.
"""

import argparse
import sys

from experiments.bench.comparison import Comparison, in_new_process, run_benchmark
from experiments.machine import machine
from experiments.pages import publish
from sts.analysis.report.table import Column, Table

BENCHMARKS = ("phase_one", "wordnet", "instant", "fast", "multilingual", "mteb")


def table(comparisons: list[Comparison]) -> str:
    """Return the comparisons as a Markdown table."""
    seconds = [Column(name, _figure) for name in ("sts, s", "Peer, s")]
    ratio = Column("Times faster", _figure)
    rows = [(c.work, c.peer, c.seconds, c.peer_seconds, c.ratio, c.agreement) for c in comparisons]
    return Table("", ["Work", "Peer", *seconds, ratio, "Agreement"], rows).markdown()


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    chosen = parser.parse_args().names
    if unknown := [name for name in chosen if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    comparisons = []
    for name in chosen or BENCHMARKS:
        print(f"Benchmark {name}", file=sys.stderr)
        comparisons += in_new_process(run_benchmark, name)
    figures = f"{table(comparisons).strip()}\n\nOn {machine()}."
    if differing := [each.work for each in comparisons if not each.agrees]:
        sys.exit(f"{figures}\n\nResults differ from the peer's: {'; '.join(differing)}.")
    if chosen:
        print(figures)
    else:
        publish("findings/speed.md", "bench", figures)


if __name__ == "__main__":
    main()

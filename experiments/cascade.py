"""Times `balanced` and `fast` beside their last editions: `python -m experiments.cascade`.

Each round of ours is a new process with its models loaded, in which no word or text is cached.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import sts
from experiments.bench.comparison import Timed, in_new_process, timed
from experiments.bench.ready_model import MINILM, sentence_transformer, timed_scoring
from experiments.machine import machine
from experiments.pages import publish
from sts.analysis.report.table import ReportTable
from sts.config.suites import load_suite
from sts.data.loading import load_sets

BASELINE = "balanced@1"
EDITIONS = (BASELINE, "balanced@2", "fast@2", "fast@3")
_INDEXED_PER_QUERY = 100

Work: TypeAlias = dict[str, Callable[[], Any]]


def timed_search(folder: Path, queries: Sequence[str]) -> Timed[object]:
    sts.search(folder, "How do I warm up?")
    return timed(lambda: sts.search(folder, list(queries)))


def medians(work: Work, rounds: int) -> dict[str, float]:
    """Return each piece of work's median time. Taking turns evens out disturbances."""
    turns = [{name: each().seconds for name, each in work.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in turns) for name in work}


def scoring(sample: int, rounds: int) -> tuple[int, dict[str, float]]:
    """Return the number of pairs in a sample of `domains`, and each system's seconds for them."""
    tasks = load_suite("domains", None, sample, 0).tasks
    pairs = [pair for task in tasks for each in task.test for pair in each.pairs]
    peer = sentence_transformer(MINILM, "MiniLM")
    peer.cosines(pairs[:2])
    work: Work = {name: partial(in_new_process, timed_scoring, name, pairs) for name in EDITIONS}
    work[peer.title] = lambda: timed(lambda: peer.cosines(pairs))
    return len(pairs), medians(work, rounds)


def searching(count: int, rounds: int) -> dict[str, float]:
    """Return each edition's seconds for so many of Quora's questions, in an index of others."""
    (quora,) = load_sets(["quora/test"])
    pairs = quora.pairs[: count * _INDEXED_PER_QUERY]
    queries, texts = [first for first, _ in pairs[:count]], [second for _, second in pairs]
    with tempfile.TemporaryDirectory() as folder:
        folders = {name: Path(folder, name) for name in EDITIONS if name != "fast@2"}
        for name, own in folders.items():
            sts.index(texts, own, model=name)
        work: Work = {
            name: partial(in_new_process, timed_search, own, queries)
            for name, own in folders.items()
        }
        return medians(work, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=100, help="pairs of each task")
    parser.add_argument("--queries", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    count, seconds = scoring(options.sample, options.rounds)
    searched = searching(options.queries, options.rounds)

    def cells(work: int, times: dict[str, float], name: str) -> list[str]:
        if name not in times:
            return ["", ""]
        return [f"{work / times[name]:.3g}", f"{times[BASELINE] / times[name]:.2f}x"]

    rows = [
        [name, *cells(count, seconds, name), *cells(options.queries, searched, name)]
        for name in seconds
    ]
    header = ["System", "Pairs/s", f"Against {BASELINE}", "Queries/s", f"Against {BASELINE}"]
    table = ReportTable("", header, rows).markdown()
    publish("findings/speed.md", "cascade", f"{table}\nOn {machine()}.")


if __name__ == "__main__":
    main()

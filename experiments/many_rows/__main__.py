"""Times `instant` on many rows, beside semhash: `python -m experiments.many_rows [PART...]`.

It needs Linux and the `bench` extra, and takes about half an hour on two cores.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sts
from experiments.bench.comparison import timed
from experiments.machine import machine
from experiments.many_rows.rows import near_copies, questions, sentences
from experiments.pages import publish
from experiments.usage import STS, measure
from sts.analysis.report.table import Cell, Table
from sts.evaluation.thresholds import cut_at, recommend
from sts.retrieval import NEIGHBOURS
from sts.retrieval.job import Job
from sts.retrieval.links import joined, keys
from sts.retrieval.neighbours import BLOCK, NeighbourSearch

PAGE, MODEL = "findings/speed.md", "instant"
_PEER = (sys.executable, "-m", "experiments.many_rows.peer")
_QUERIES = 200


def dedupe(rows: int) -> str:
    """Return the cost and the F1 of both systems, each at its best threshold on other questions."""
    train, model = questions("train"), sts.load(MODEL)
    first, second = (
        model.features.sentence_vectors(side) for side in zip(*train.pairs, strict=True)
    )
    cuts = (
        recommend(train.gold == 1, own)
        for own in (model.predict(train.pairs), np.vecdot(first, second))
    )
    ours, theirs = (round(cut.threshold, 2) for cut in cuts if cut)
    every = [
        _run(name, sentences(count), threshold)
        for count in (rows // 10, rows)
        for name, threshold in (("sts", ours), ("semhash", theirs))
    ]
    every += [
        _run("sts", near_copies(count), ours, "near-copies") for count in (rows // 100, rows // 10)
    ]
    header = [
        "System",
        "Rows",
        "Threshold",
        "Seconds",
        "Peak RSS, MB",
        "Rows removed",
        "Precision",
        "Recall",
        "F1",
    ]
    return Table("", header, every).markdown()


def _run(system: str, texts: Sequence[str], threshold: float, kind: str = "") -> list[Cell]:
    with tempfile.TemporaryDirectory(prefix="sts-") as name:
        source, output = Path(name, "rows.csv"), Path(name, "out.csv")
        pd.DataFrame({"text": texts}).to_csv(source, index=False)
        ours = [
            *STS,
            "dedupe",
            source,
            "--model",
            MODEL,
            "--threshold",
            threshold,
            "--output",
            output,
        ]
        command = ours if system == "sts" else [*_PEER, source, threshold, output]
        usage = measure(command, Path(name), {"PYTHONPATH": str(Path(__file__).parents[2])})
        found = pd.read_csv(output, keep_default_na=False, dtype=str)
    if system == "sts":
        kept = dict(zip(found["line"], texts, strict=True))
        found["original"] = [
            kept.get(*each) for each in zip(found["duplicate_of"], texts, strict=True)
        ]
    original, test = dict(zip(texts, found["original"], strict=True)), questions()
    sizes = (round(usage.seconds), usage.peak.rss, len(texts) - found["original"].nunique())
    row: list[Cell] = [
        system,
        f"{len(texts):,} {kind}",
        f"{threshold:g}",
        *(f"{n:,}" for n in sizes),
    ]
    if not kind:
        together = np.array([original[a] == original[b] for a, b in test.pairs], dtype=float)
        cut = cut_at(1, test.gold == 1, together)
        row += [cut.precision.value, cut.recall.value, cut.f1]
    print(row, file=sys.stderr, flush=True)
    return row + [None] * 3 * bool(kind)


def recall(rows: int) -> str:
    """Return how many of the nearest neighbours the approximate search finds."""
    vectors = Job(sts.load(MODEL)).vectors(list(dict.fromkeys(sentences(rows // 10))))
    everyone = np.arange(len(vectors))
    # The first block of queries is a random sample, as the rows are shuffled.
    near = next(NeighbourSearch(vectors, vectors, NEIGHBOURS, -1, (everyone, everyone)).blocks())
    asked = everyone[:BLOCK]
    search = NeighbourSearch(vectors[asked], vectors, NEIGHBOURS, -1, (asked, everyone))
    exact = joined(search.blocks())
    is_found = np.isin(keys(exact), keys(near))
    row = [f"{rows // 10:,}", *(is_found[exact["value"] >= own].mean() for own in (-1, 0.6, 0.8))]
    return Table("", ["Rows", "Ten nearest", "Those from cosine 0.6", "From 0.8"], [row]).markdown()


def index(rows: int) -> str:
    """Return how long an index takes to build, to open and to answer."""
    texts, queries = (
        sentences(rows // 10),
        [first for first, _ in questions("train").pairs[:_QUERIES]],
    )
    with tempfile.TemporaryDirectory(prefix="sts-") as name:
        folder = Path(name, "index")
        built = timed(lambda: sts.index(texts, folder, model=MODEL)).seconds
        opened, *rest = (timed(partial(sts.search, folder, own)).seconds for own in queries)
    median, slow = 1000 * np.quantile(rest, [0.5, 0.95])
    return (
        f"An index of {len(texts):,} rows is built in {built:.1f} s. The first query from Python "
        f"opens it and takes {opened:.1f} s. Further ones take {median:.0f} "
        f"ms at the median, and 95% of them under {slow:.0f} ms."
    )


PARTS = {"index": index, "neighbours": recall, "dedupe": dedupe}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    for name in options.parts or PARTS:
        publish(PAGE, name, f"{PARTS[name](options.rows).strip()}\n\nOn {machine()}.")


if __name__ == "__main__":
    main()

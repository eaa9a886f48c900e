"""Compares coverage with similarity on students' answers: `python -m experiments.coverage`."""

import argparse

import numpy as np

import sts
from experiments.auc import auc, shown
from experiments.pages import publish_rows
from sts.analysis.report.table import Table
from sts.cli.streams import log_to_stderr
from sts.data.loading import load_sets
from sts.evaluation.scored_set import numbered
from sts.model import READY_MODELS

HEADER = ["Model", "Answers", "Similarity", "Coverage", "Difference"]


def measure(name: str, data: str, sample: int) -> list[str]:
    """Return a model's row of the table, from a seeded sample of the answers."""
    rows = [
        ((answer, reference), label, question)
        for each in load_sets([data])
        for (reference, answer), label, question in zip(
            each.pairs, each.gold, each.groups or (), strict=True
        )
    ]
    chosen = np.random.default_rng(0).permutation(len(rows))[:sample]
    pairs, labels, questions = zip(*(rows[row] for row in chosen), strict=True)
    model = sts.load(name)
    similarity, coverage = (
        auc(np.array(labels), of(pairs), numbered(questions))
        for of in (model.predict, model.coverage)
    )
    figures = [
        f"{similarity.value:.3f}",
        f"{coverage.value:.3f}",
        shown(coverage - similarity, "+"),
    ]
    return [name, f"{len(pairs):,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", default=READY_MODELS)
    parser.add_argument("--sample", type=int, default=6_000, help="the most answers")
    options = parser.parse_args()
    log_to_stderr()
    for name in options.models:
        table = Table("", HEADER, [measure(name, "scientsbank", options.sample)])
        order = READY_MODELS
        publish_rows("findings/studies.md", "coverage", table.markdown(), order)


if __name__ == "__main__":
    main()

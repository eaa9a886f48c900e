"""Measures what `sts dedupe` misses: `python -m experiments.dedupe`.

The first table holds its candidates against scoring every pair. Its sentences are from sets on
which the floors and the number of neighbours were not chosen, and no label is read. The second
counts how many of the bug reports that developers marked as duplicates are found.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import sts
from experiments.linked_records import PROJECTS, bug_reports_of
from experiments.pages import publish
from sts.analysis.report.table import Cell, ReportTable
from sts.data.loading import load_sets
from sts.features.neural.embedding import Embedding
from sts.retrieval.distinct import collapse_repeats

METHODS = {"instant": ("embedding",), "fast": ("embedding", "tfidf"), "basic": ("tfidf",)}
THRESHOLDS = (3.0, 4.0)
RECALL_SETS = ("sts2014/images", "sts2014/headlines", "sts2014/tweet-news", "sts2014/deft-forum")
PAIRS_OF_EACH_SET = 40


def recall_texts() -> list[str]:
    generator = random.Random(0)
    samples = (generator.sample(each.pairs, PAIRS_OF_EACH_SET) for each in load_sets(RECALL_SETS))
    return collapse_repeats(text for pairs in samples for pair in pairs for text in pair).texts


def recall_rows(model: str, texts: Sequence[str]) -> Iterator[list[Cell]]:
    scores = np.triu(sts.load(model).matrix(texts), 1)
    for method in METHODS[model]:
        for threshold in THRESHOLDS:
            rows, pairs = _found(texts, model, threshold, candidates=method)
            wanted = set(map(tuple, np.argwhere(scores >= threshold).tolist()))
            counts = f"{rows.attrs['scored']:,}", str(len(wanted))
            yield [
                model,
                method,
                f"{threshold:g}",
                *counts,
                len(wanted & pairs) / len(wanted),
            ]


def bug_rows(models: Sequence[str]) -> Iterator[list[Cell]]:
    for project in PROJECTS:
        reports, marked = bug_reports_of(project)
        titles = [each["Summary"] for each in reports]
        vectors = Embedding().sentence_vectors(titles)
        cosines = np.triu(vectors @ vectors.T, 1)
        closest = np.column_stack(np.unravel_index(np.argsort(-cosines, None), cosines.shape))
        for model in models:
            for threshold in THRESHOLDS:
                pairs = _found(titles, model, threshold)[1]
                peer = set(map(tuple, closest[: len(pairs)].tolist()))
                recalls = (len(marked & own) / len(marked) for own in (pairs, peer))
                where = f"{project} ({len(marked)})"
                yield [where, model, f"{threshold:g}", f"{len(pairs):,}", *recalls]


def _found(
    texts: Sequence[str], model: str, threshold: float, **settings: Any
) -> tuple[Any, set[Any]]:
    rows, pairs = sts.dedupe(
        texts, model=model, threshold=threshold, remove="similar", pairs_from=threshold, **settings
    )
    return rows, set(zip(pairs["first"], pairs["second"], strict=True))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    texts = recall_texts()
    header = ["Model", "Candidates", "Threshold", "Pairs scored", "Duplicates", "Recall"]
    table = ReportTable("", header, [row for model in METHODS for row in recall_rows(model, texts)])
    size = f"There are {len(texts)} sentences, and so {len(texts) * (len(texts) - 1) // 2:,} pairs."
    publish("findings/studies.md", "recall", f"{table.markdown().strip()}\n\n{size}")
    header = ["Project (marked pairs)", "Model", "Threshold", "Pairs found", "Recall", "MiniLM's"]
    table = ReportTable("", header, list(bug_rows(["instant", "fast"])))
    publish("findings/studies.md", "bugs", table.markdown())


if __name__ == "__main__":
    main()

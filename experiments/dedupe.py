"""Measures what `sts dedupe` misses and costs: `python -m experiments.dedupe [--large]`.

Recall is the share found of the duplicates that scoring every pair gives. The sentences are from
sets on which the floors and the number of neighbours were not chosen, and no label is read.
"""

import argparse
import csv
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sts
from experiments.pages import publish
from experiments.usage import STS, measure
from sts.data.loading import load_sets
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.duplicates import Duplicates, find_duplicates

METHODS = {"fast": ("embedding", "tfidf"), "basic": ("tfidf",)}
THRESHOLDS = (3.0, 4.0)
RECALL_SETS = ("sts2014/images", "sts2014/headlines", "sts2014/tweet-news", "sts2014/deft-forum")
PAIRS_OF_EACH_SET = 40
LARGE = 50_000
LONGEST_SHORT_TEXT = 200


def recall_texts() -> list[str]:
    generator = random.Random(0)
    samples = (generator.sample(each.pairs, PAIRS_OF_EACH_SET) for each in load_sets(RECALL_SETS))
    return collapse_repeats(text for pairs in samples for pair in pairs for text in pair).texts


def recall_rows(name: str, texts: list[str]) -> Iterator[str]:
    model = sts.load(name)
    full = find_duplicates(model, texts, threshold=min(THRESHOLDS), method="all")
    for method in METHODS[name]:
        for threshold in THRESHOLDS:
            found = find_duplicates(model, texts, threshold=threshold, method=method)
            wanted = links(full, threshold)
            recall = len(wanted & links(found, threshold)) / len(wanted)
            cluster = {text: n for n, members in enumerate(found.clusters) for text in members}
            joined = sum(a in cluster and cluster[a] == cluster.get(b) for a, b in wanted)
            yield (
                f"| `{name}` | {method} | {threshold:g} | {found.scored:,} of {full.scored:,} "
                f"| {len(wanted):,} | {recall:.3f} | {joined / len(wanted):.3f} |"
            )


def links(found: Duplicates, threshold: float) -> set[tuple[int, int]]:
    return {(first, second) for first, second, score in found.pairs if score >= threshold}


def large_texts(count: int) -> tuple[list[str], int]:
    """Return distinct short texts, and how many are real. The rest are real ones less a word."""
    generator = random.Random(0)
    sets = load_sets(
        ["sts2012-train", *(f"sts{y}" for y in range(2012, 2018)), "stsb", "sick", "mrpc"]
    )
    every = collapse_repeats(text for each in sets for pair in each.pairs for text in pair).texts
    real = [text for text in every if len(text) <= LONGEST_SHORT_TEXT]
    texts = generator.sample(real, min(count, len(real)))
    while len(texts) < count:
        for text in generator.choices(real, k=count - len(texts)):
            words = text.split()
            del words[generator.randrange(len(words))]
            texts.append(" ".join(words))
        texts = collapse_repeats(texts).texts
    generator.shuffle(texts)
    return texts, min(count, len(real))


def cost_row(name: str, texts: list[str], real: int) -> str:
    """Memory is the resident memory of the command and its workers together, sampled."""
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        with Path(folder, "texts.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
        command = [*STS, "dedupe", "texts.csv", "--model", name]
        usage = measure(
            [*command, "--output", "clusters.csv", "--pairs", "pairs.csv"], Path(folder)
        )
    cost = f"{usage.seconds:.0f} s | {usage.peak.rss / 1e3:.2f} GB"
    return f"| `{name}` | {len(texts):,} | {real:,} | {cost} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument(
        "--large",
        nargs="?",
        type=int,
        const=LARGE,
        metavar="TEXTS",
        help=f"instead of recall, measure time and memory (default: on {LARGE:,} texts)",
    )
    options = parser.parse_args()
    if options.large:
        texts, real = large_texts(options.large)
        lines = ["| Model | Texts | Real ones | Time | Peak memory |", "| --- |" + " ---: |" * 4]
        lines += [cost_row(name, texts, real) for name in options.models]
        publish("findings/speed.md", "cost", "\n".join(lines))
        return
    texts = recall_texts()
    lines = [
        f"Recall on {len(texts)} sentences. The last column counts pairs that a chain joins:",
        "",
        "| Model | Candidates | Threshold | Pairs scored | Duplicates | Recall | In one cluster |",
        "| --- | --- |" + " ---: |" * 5,
        *(row for name in options.models for row in recall_rows(name, texts)),
    ]
    publish("findings/studies.md", "recall", "\n".join(lines))


if __name__ == "__main__":
    main()

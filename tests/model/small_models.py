"""Labelled pairs and models that are quick to make."""

import csv
from functools import cache

from sts.config import load_spec
from sts.data.loading import load_sets
from sts.runner import run


@cache
def small_model():
    overrides = ["features.groups=[rouge,word_ngrams]", "learner=linear", "evaluate=both"]
    return run(load_spec(overrides)).models["pooled"]


def write_marked(path, label=lambda gold: round(2 * gold, 1), count=100):
    """Pairs of the built-in sample, as answers to four questions."""
    sets = load_sets(["sample-train"])
    rows = [
        (*pair, gold) for each in sets for pair, gold in zip(each.pairs, each.gold, strict=True)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "model_answer", "answer", "mark"])
        for number, (first, second, gold) in enumerate(rows[:count]):
            writer.writerow([f"q{number % 4}", first, second, label(gold)])
    return path

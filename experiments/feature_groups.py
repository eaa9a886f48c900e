"""Finds each feature group's best column and its speed: `python -m experiments.feature_groups`.

Both are measured on the STS 2012 training sets. The speed is in pairs per second of one core's
time, with the resources loaded and the sentences parsed, and with no feature or encoding stored.
"""

import argparse
import gc
import json
import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments.bench.comparison import in_new_process
from experiments.pages import publish
from sts.analysis.report.table import ReportColumn, ReportTable
from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.config.catalogue import MEASUREMENTS_FILE, GroupEntry, describe_groups
from sts.data.loading import load_sets
from sts.data.pairs import Pair, PairSet
from sts.evaluation.correlation import pearson
from sts.evaluation.formatting import rate
from sts.features.extraction import Extractor
from sts.features.feature_set import FeatureSet
from sts.runner.fitting import fold_groups
from sts.storage.atomic import write_json
from sts.text.frozen.normalise import normalise
from sts.text.parsing import parse_texts

TIMED_PAIRS, TIMED_NEURAL_PAIRS = 600, 60


def best_column(features: FeatureSet, sets: Sequence[PairSet]) -> dict[str, Any]:
    """Find the column with the largest absolute weighted mean r. A constant one counts as 0."""
    correlations = []
    for each in sets:
        extracted = features.extract(each.pairs, Extractor(workers=1))
        table = features.fit_table(extracted, each.gold, fold_groups([each]))[1]
        correlations.append([pearson(each.gold, column) for column in table.T])
    means = np.average(np.nan_to_num(correlations), axis=0, weights=list(map(len, sets)))
    best = int(np.abs(means).argmax())
    return {"best_column": features.columns[best], "pearson": round(float(means[best]), 3)}


def pairs_per_second(features: FeatureSet, pairs: Sequence[Pair], gold: PairSet) -> float:
    few = gold.select(np.arange(len(gold)) < 20)
    extractor = Extractor(workers=1, cache=False)
    fitted = features.fit_table(features.extract(few.pairs, extractor), few.gold, few.rows)[0]
    for group in fitted.groups.values():
        group.prepare()
    if any(group.uses_threads for group in features.groups.values()):
        # Encodings are kept between groups and runs, so these texts must be new to every store.
        mark = time.time_ns() % 10_000
        pairs = [(f"{a} {mark}", f"{b} {mark}") for a, b in pairs[:TIMED_NEURAL_PAIRS]]
    if any(group.needs_parse for group in features.groups.values()):
        parse_texts((normalise(text) for pair in pairs for text in pair), keep=True)
    gc.freeze()  # One search of all that is loaded would outlast a quick group's whole work.
    start = time.process_time()
    fitted.table(fitted.extract(pairs, extractor))
    return round(len(pairs) / (time.process_time() - start), 1)


def measure(name: str, sets: Sequence[PairSet]) -> dict[str, Any]:
    log_to_stderr()
    features = load_spec([f"features.groups=[{name}]"]).features
    every = [pair for each in sets for pair in each.pairs]
    timed = [every[row] for row in np.random.default_rng(0).permutation(len(every))[:TIMED_PAIRS]]
    # First, while the groups' own caches of words are still empty.
    figures = {"pairs_per_second": pairs_per_second(features, timed, sets[0])}
    if any(group.trained_on() for group in features.groups.values()):
        return figures  # It has seen these pairs' labels, so its r would mean nothing.
    return best_column(features, sets) | figures


def _measurable() -> list[GroupEntry]:
    """Return all groups but those whose figures depend on the user's server."""
    return [each for each in describe_groups() if each.name not in ("endpoint_embedding", "judge")]


def table() -> ReportTable:
    rows = [
        [entry.name, entry.source, len(entry.columns), entry.pearson, entry.pairs_per_second]
        for entry in _measurable()
    ]
    names = ["Group", "Source", "Columns", "r"]
    return ReportTable("", [*names, ReportColumn("Pairs/s", rate)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="GROUP", help="default: all")
    names = parser.parse_args().names or [entry.name for entry in _measurable()]
    os.environ["OMP_NUM_THREADS"] = "1"  # The encoders' threads would count their waiting too.
    sets = load_sets(["sts2012-train"])
    for name in names:
        figures = in_new_process(measure, name, sets)  # Groups share some caches of words.
        measured = json.loads(MEASUREMENTS_FILE.read_bytes()) | {name: figures}
        write_json(MEASUREMENTS_FILE, dict(sorted(measured.items())))
    publish("findings/studies.md", "groups", table().markdown())


if __name__ == "__main__":
    main()

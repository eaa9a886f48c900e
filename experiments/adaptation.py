"""Measures what training gains, by sample size: `python -m experiments.adaptation [MODEL]`.

Seeded samples of a training set are trained on as `sts train` does. The new model and the ready one
are then tested on the pairs of that set that the sample lacks.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import sts
from experiments.pages import publish
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.evaluation.correlation import pearson
from sts.features.extraction import Extractor
from sts.runner import run
from sts.runner.adaptation import adaptation_spec
from sts.runner.protocol import POOLED

SETS = ("sick/train", "mrpc/train")
SAMPLES = {100: 20, 1_000: 5}
"""So many samples are drawn of each size."""


def rows(name: str, reference: str) -> Iterator[str]:
    start = sts.load(name)
    (pairs,) = load_sets([reference])
    extracted = start.features.extract(pairs.pairs, Extractor())
    ready = start.score_extracted(extracted)
    keys = [pair_key(pair) for pair in pairs.pairs]
    for size, samples in SAMPLES.items():
        results = []
        for seed in range(samples):
            sample = pairs.select(np.random.default_rng(seed).permutation(len(pairs)) < size)
            spec = adaptation_spec(start, sample, start_name=name, folds=2, seed=seed)
            model = run(replace(spec, cache=not start.features.learns)).models[POOLED]
            seen = set(map(pair_key, sample.pairs))
            rest = np.array([key not in seen for key in keys])
            trained = model.score_extracted(extracted)
            results.append([pearson(pairs.gold[rest], each[rest]) for each in (ready, trained)])
        before, after = np.array(results).T
        gains = (after - before).round(3) + 0.0  # Without a sign on zero.
        yield (
            f"| `{reference}` | {size:,} | {samples} | {before.mean():.3f} | {after.mean():.3f} "
            f"| {gains.min():+.3f} | {gains.max():+.3f} |"
        )


def main(name: str = "basic") -> None:
    lines = [
        f"| Set | Pairs | Samples | r, `{name}` | r, trained | Least gain | Greatest gain |",
        "| --- |" + " ---: |" * 6,
        *(row for reference in SETS for row in rows(name, reference)),
    ]
    publish("findings/studies.md", "adaptation", "\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])

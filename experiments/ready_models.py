"""Rebuilds the ready models and their cards: `python -m experiments.ready_models [NAME...]`.

Each is `experiment=NAME`, trained on STS 2012-2015. Its figures are those of the saved head, on the
pairs of 2016 and 2017 that neither it nor a pretrained model within it was trained on.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.pages import publish
from sts.analysis.diagnostics.contrast import contrast
from sts.analysis.formatting import figure, interval
from sts.arrays import Floats
from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.evaluation.metrics import WEIGHTED_MEAN, evaluate
from sts.evaluation.scored_set import scored_sets
from sts.learners.state import export_learner, restore_learner
from sts.learners.svr.kernel import Expansion, rbf
from sts.model import READY_MODELS
from sts.model.lookup import find_model
from sts.model.model import Model, load_model
from sts.runner import RunRecord, RunSpec, run
from sts.runner.protocol import POOLED

TRAIN = ("sts2012-train", "sts2012", "sts2013", "sts2014", "sts2015")
TEST = ("sts2016", "sts2017")
LEVELS = (0.8, 0.9, 0.95)
MOST_SUPPORT_VECTORS = 2_000


def build(name: str, train: Sequence[str], test: Sequence[str], folder: Path) -> str:
    """Save the head in `folder`, and return the figures for its card."""
    data = [f"data.train=[{','.join(train)}]", f"data.test=[{','.join(test)}]"]
    spec = load_spec([f"experiment={name}", f"name={name}", "data=file", *data])
    unseen = _on_unseen_pairs(spec)
    record = run(unseen)
    model = replace(record.models[POOLED], residuals=_errors_on_unseen_corpora(spec))
    replace(model, learner=restore_learner(_thinned(export_learner(model.learner)))).save(folder)
    left_out = sum(len(each.scored()) for each in spec.test) - sum(map(len, unseen.test))
    return "\n".join(_card(load_model(folder), record, train, left_out, folder))


def _errors_on_unseen_corpora(spec: RunSpec) -> Floats:
    """Return the errors on corpora that are held out whole, as users bring new kinds of text."""
    train = tuple(replace(each, groups=(each.name,) * len(each)) for each in spec.train)
    folds = min(spec.folds, len({each.name for each in train}))
    held_out = run(replace(spec, train=train, test=(), evaluate="cv", folds=folds)).out_of_fold
    assert held_out is not None
    return np.sort((held_out["gold"] - held_out["prediction"]).abs().to_numpy())


def _on_unseen_pairs(spec: RunSpec) -> RunSpec:
    groups = spec.features.groups.values()
    pretraining = load_sets(sorted({name for group in groups for name in group.trained_on()}))
    seen = {pair_key(pair) for each in (*spec.train, *pretraining) for pair in each.pairs}
    test = (
        each.select(np.array([pair_key(pair) not in seen for pair in each.pairs])).scored()
        for each in spec.test
    )
    # Only the cross-validation behind the intervals can still leak, and the card then says so.
    return replace(spec, test=tuple(filter(len, test)), allow_leak=True)


def _thinned(state: Any) -> Any:
    """Return a learner's state with each large kernel expansion fitted anew on fewer points."""
    if not isinstance(state, dict):
        return state
    if set(state) == {"points", "weights", "intercept", "gamma"}:
        return vars(thin(Expansion(**state), MOST_SUPPORT_VECTORS))
    return {key: _thinned(value) for key, value in state.items()}


def thin(full: Expansion, most: int) -> Expansion:
    """Approximate an SVR on fewer points, as its own support vectors take megabytes."""
    if len(full.points) <= most:
        return full
    chosen = np.random.default_rng(0).permutation(full.points)[:most]
    # Rounded points compress well, and the weights make up for the rounding.
    points = chosen.astype(np.float16).astype(np.float64)
    kernel, values = rbf(full.points, points, full.gamma), full(full.points) - full.intercept
    weights = np.linalg.solve(kernel.T @ kernel + 1e-6 * np.eye(most), kernel.T @ values)
    return replace(full, points=points, weights=weights)


def _card(
    model: Model, record: RunRecord, train: Sequence[str], left_out: int, folder: Path
) -> Iterator[str]:
    assert record.predictions is not None
    assert record.test_features is not None
    table = record.predictions
    pairs = list(zip(table["text_a"], table["text_b"], strict=True))
    scores = model.score_table(pairs, record.test_features.to_numpy())
    moved = np.abs(scores - table["prediction"].to_numpy())
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    yield f"- Feature groups: {_listed(list(model.features.groups))}."
    yield f"- Trained on {model.training['pairs']:,} pairs of {_listed(train)}."
    yield f"- Test pairs left out as seen in training: {left_out:,}."
    if seen := sum(record.leaks.values()):
        yield f"- An encoder had seen {seen:,} of the training pairs, which narrows the intervals."
    yield (
        f"- The head takes {megabytes:.1f} MB. Thinning it moved a test score by "
        f"{moved.mean():.3f} on average, and {moved.max():.3f} at most."
    )
    yield from _correlations(table.assign(prediction=scores))
    yield from _coverage(model, scores, table["gold"].to_numpy())
    yield from _contrasts(model)


def _correlations(table: pd.DataFrame) -> Iterator[str]:
    sets = scored_sets(table)
    metrics = evaluate(sets)
    sizes = {each.name: len(each) for each in sets} | {WEIGHTED_MEAN: len(table)}
    yield "\n| Test set | Pairs | Pearson r | 95% interval |\n| --- | ---: | ---: | ---: |"
    for name, size in sizes.items():
        r, bounds = figure(metrics.values[f"pearson/{name}"]), interval(metrics.interval(name))
        yield f"| {name.replace(WEIGHTED_MEAN, 'weighted mean')} | {size:,} | {r} | {bounds} |"


def _coverage(model: Model, scores: Floats, gold: Floats) -> Iterator[str]:
    yield "\n| `--interval` | Test scores inside | Mean width |\n| --- | ---: | ---: |"
    for level in LEVELS:
        low, high = model.interval(scores, level)
        inside = np.mean((low <= gold) & (gold <= high))
        yield f"| {level:.0%} | {inside:.1%} | {np.mean(high - low):.2f} |"


def _contrasts(model: Model) -> Iterator[str]:
    result = contrast(model)
    shares = result.by_kind | {"all": result.overall}
    yield f"\n| Contrast | {' | '.join(shares)} |\n| --- |{' ---: |' * len(shares)}"
    yield f"| passed | {' | '.join(f'{share.value:.0%}' for share in shares.values())} |"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--train", nargs="+", default=TRAIN, metavar="SET")
    parser.add_argument("--test", nargs="+", default=TEST, metavar="SET")
    options = parser.parse_args()
    if unknown := set(options.names) - set(READY_MODELS):
        parser.error(f"{min(unknown)} is not one of {', '.join(READY_MODELS)}")
    log_to_stderr()
    for name in options.names or READY_MODELS:
        card = build(name, options.train, options.test, find_model(name))
        publish("reference/models.md", name, card)


if __name__ == "__main__":
    main()

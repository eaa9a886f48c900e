"""Measures a ready model on data that it has not seen, and writes the figures in the docs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import sts
from experiments.pages import with_figures
from sts.data.loading import load_sets
from sts.data.sets import DATA_SETS
from sts.evaluation.formatting import figure
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.metrics import evaluate
from sts.evaluation.scored_set import prediction_table, scored_sets
from sts.features.neural.group import NeuralGroup
from sts.fetch.declarations import RESOURCES
from sts.model.model import Model
from sts.runner.finishing import unseen_pairs
from sts.runner.protocol import name_sets

# Each encoder's licence, as its own model card states it.
ENCODER_LICENCES = dict.fromkeys(
    (
        "Xenova/all-MiniLM-L6-v2",
        "sentence-transformers/all-mpnet-base-v2",
        "cross-encoder/nli-MiniLM2-L6-H768",
        "cross-encoder/nli-deberta-v3-xsmall",
        "cross-encoder/nli-deberta-v3-base",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
    "Apache 2.0",
)


FIGURES = ("Test r", "Other corpora, r", "Contrasts passed", "Inside the 90% interval", "Its width")
# The two columns after the edition are written by hand on the page, and kept as they are.
CURRENT = ("Edition", "Choose it for", "Downloads", *FIGURES)


def sources(model: Model) -> Iterator[str]:
    """Yield the lines of a card that say what a model learned from and what it downloads."""
    collections = (DATA_SETS[name].collection for name in model.training["sets"])
    yield f"- Learned from {model.training['pairs']:,} pairs of {_listed(collections)}."
    yield f"- Feature groups: {_listed(model.features.groups)}."
    encoders = [g.model for g in model.features.groups.values() if isinstance(g, NeuralGroup)]
    if unknown := set(encoders) - set(ENCODER_LICENCES):
        raise ValueError(f"Add the licence of {min(unknown)} to experiments/cards.py.")
    licences = {name: ENCODER_LICENCES[name] for name in encoders}
    licences |= {n: RESOURCES[n].licence for n in model.features.resources() if n in RESOURCES}
    downloads = ", ".join(f"`{name}` ({licence})" for name, licence in licences.items())
    yield f"- Downloads: {downloads or 'nothing'}."


def on_test_sets(model: Model, test: Sequence[str]) -> tuple[str, list[str]]:
    """Measure a model on the test pairs that no part of it has trained on.

    Returns:
        A table by test set, and three figures over all sets: Pearson r, the share of the labels
        inside the 90% interval, and that interval's mean width.
    """
    groups = model.features.groups.values()
    trained_on = {*model.training["sets"], *(name for each in groups for name in each.trained_on())}
    table = pd.concat(
        prediction_table(name, each, model.predict(each.pairs))
        for name, each in name_sets(unseen_pairs(load_sets(test), trained_on)).items()
    )

    low, high = model.interval(table["prediction"].to_numpy(), 0.9)
    inside = (low <= table["gold"]) & (table["gold"] <= high)
    by_set = inside.groupby(table["dataset"].to_numpy(), sort=False).mean()
    metrics = evaluate(scored_sets(table)).values
    card = _table(
        ["Test set", *by_set.index],
        ["Pearson r", *(figure(metrics[f"pearson/{name}"]) for name in by_set.index)],
        ["Inside the 90% interval", *(f"{share:.1%}" for share in by_set)],
    )
    mean = figure(metrics[f"pearson/{WEIGHTED_MEAN}"])
    return card, [mean, f"{inside.mean():.1%}", f"{np.mean(high - low):.2f}"]


def on_other_corpora(
    systems: dict[str, Model | str], sample: int, suite: str | Path, seen: Iterable[str]
) -> tuple[str, str]:
    """Measure systems on a sample of each task of a suite.

    Returns:
        A table of Pearson r by task, and the first system's mean r over the unseen tasks. A task
        is unseen if it is not in `seen` and none of the systems has trained on its corpus.
    """
    found = sts.benchmark(systems, suite, sample=sample, tracking=False)
    if found.failures:
        raise ValueError(" ".join(found.problems()))
    tasks = tuple(replace(task, measure="pearson") for task in found.suite.tasks)
    r = replace(found, suite=replace(found.suite, tasks=tasks)).table.drop(columns="mean")
    seen = set(seen) | {
        task.name
        for task in tasks
        for result in (found.results[name, task.name] for name in systems)
        if result.exposure.covers(task) or result.record.contaminated_sets()
    }
    titles = (f"{name}†" if name in seen else name for name in r.columns)
    rows = ([f"`{name}`", *map(figure, r.loc[name])] for name in systems)
    means = r.drop(columns=list(seen)).mean(axis=1)
    return _table([f"r on {sample:,} pairs", *titles], *rows), figure(means[next(iter(systems))])


def with_edition(page: str, edition: str, figures: Sequence[str], card: str) -> str:
    """Return the page with an edition's figures, in the order of `FIGURES`.

    A model's newest edition gets a row in the table of current models, and the model's card. Every
    other edition gets only a row in the table of earlier editions.
    """
    current, earlier = _rows(page, "current"), _rows(page, "earlier")
    name, _, number = edition.partition("@")
    newest = next((each for each in current if each.startswith(f"{name}@")), None)
    if newest is None:
        current[edition] = ["", "", *figures]
        page += f"\n## `{name}`\n\n<!-- figures: {name} -->\n<!-- end of figures -->\n"
    elif int(number) < int(newest.partition("@")[2]):
        earlier[edition] = list(figures)
    else:
        if newest != edition:
            earlier[newest] = current[newest][2:]
        current[newest][2:] = figures
        current = {edition if each == newest else each: row for each, row in current.items()}
    if edition in current:
        page = with_figures(page, name, card)
    for place, header, rows in (
        ("current", CURRENT, current),
        ("earlier", ("Edition", *FIGURES), earlier),
    ):
        table = _table(header, *([f"`{each}`", *cells] for each, cells in rows.items()))
        page = with_figures(page, place, table)
    return page


def _rows(page: str, place: str) -> dict[str, list[str]]:
    """Return the cells of a table on the page, by edition."""
    table = page.partition(f"<!-- figures: {place} -->\n")[2].partition("\n\n")[0]
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:])
    return {edition.strip("`"): cells for edition, *cells in rows}


def _table(header: Sequence[str], *rows: Sequence[str]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))

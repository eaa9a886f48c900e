"""Measures a ready model on data that it has not seen, and writes its card in the docs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import sts
from experiments.pages import with_figures
from sts.analysis.diagnostics.contrast import contrast
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.data.sets import DATA_SETS
from sts.encoders.published import TEACHER_DATA
from sts.evaluation.formatting import figure, interval
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.metrics import evaluate
from sts.evaluation.scored_set import prediction_table, scored_sets
from sts.features.neural.group import NeuralGroup
from sts.fetch.declarations import RESOURCES
from sts.model.model import Model
from sts.runner.protocol import name_sets

# As each one's own card states. An encoder that is not here stops the card.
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


def sources(model: Model) -> Iterator[str]:
    """Say what a model learned from, and under which terms."""
    sets = [DATA_SETS[name] for name in model.training["sets"]]
    terms = [
        f"{', '.join(names)} {said}"
        for said, pattern in {
            "for non-commercial use": "non-commercial",
            "under its owner's terms": "'s terms",
            "under CC BY-SA": "CC BY-SA",
        }.items()
        if (names := list(dict.fromkeys(s.name for s in sets if pattern in s.licence)))
    ]
    yield (
        f"- Learned from {model.training['pairs']:,} pairs of "
        f"{_listed(each.collection for each in sets)}. "
        f"[Their terms](data.md#named-sets) vary{': ' if terms else ''}{'; '.join(terms)}."
    )
    yield f"- Feature groups: {_listed(model.features.groups)}."
    if any(TEACHER_DATA in group.trained_on() for group in model.features.groups.values()):
        yield (
            "- It holds a [distilled](features.md#distilled-groups) part. That learned from "
            "model-labelled pairs of texts under CC BY-SA, CC BY, Apache 2.0, WordNet's and "
            "Quora's terms, and MRPC's for non-commercial use."
        )
    encoders = [g.model for g in model.features.groups.values() if isinstance(g, NeuralGroup)]
    if unknown := set(encoders) - set(ENCODER_LICENCES):
        raise ValueError(f"Add the licence of {min(unknown)} to experiments/cards.py.")
    licences = {name: ENCODER_LICENCES[name] for name in encoders}
    licences |= {n: RESOURCES[n].licence for n in model.features.resources() if n in RESOURCES}
    downloads = ", ".join(f"`{name}` ({licence})" for name, licence in licences.items())
    yield f"- Downloads: {downloads or 'nothing'}."


def contrasts(model: Model) -> Iterator[str]:
    """Give the share of the contrast triples that a model passes."""
    result = contrast(model)
    kinds = ", ".join(f"{kind} {share.value:.0%}" for kind, share in result.by_kind.items())
    yield f"- Contrasts passed: {result.overall.value:.0%} ({kinds})."


def on_test_sets(model: Model, test: Sequence[str]) -> Iterator[str]:
    """Give r and the intervals' coverage on the pairs that no part of a model has trained on."""
    groups = model.features.groups.values()
    trained_on = {*model.training["sets"], *(name for each in groups for name in each.trained_on())}
    seen = {pair_key(pair) for each in load_sets(sorted(trained_on)) for pair in each.pairs}
    scored = [each.scored() for each in load_sets(test)]
    unseen = [s.select(np.array([pair_key(pair) not in seen for pair in s.pairs])) for s in scored]
    table = pd.concat(
        prediction_table(name, each, model.predict(each.pairs))
        for name, each in name_sets(list(filter(len, unseen))).items()
    )

    def bounds(part: pd.DataFrame, level: float) -> tuple[str, str]:
        low, high = model.interval(part["prediction"].to_numpy(), level)
        inside = (low <= part["gold"]) & (part["gold"] <= high)
        return f"{inside.mean():.1%}", f"{np.mean(high - low):.2f}"

    metrics = evaluate(scored_sets(table))
    yield (
        f"- Over all test pairs, r has the 95% interval {interval(metrics.interval(WEIGHTED_MEAN))}"
        f", `--interval 0.8` holds {bounds(table, 0.8)[0]} and `0.95` holds "
        f"{bounds(table, 0.95)[0]}. Pairs left out as seen: {sum(map(len, scored)) - len(table):,}."
    )
    parts = dict(list(table.groupby("dataset", sort=False))) | {WEIGHTED_MEAN: table}
    inside, widths = zip(*(bounds(part, 0.9) for part in parts.values()), strict=True)
    yield from _table(
        ["Test set", *list(parts)[:-1], "all"],
        ["Pearson r", *(figure(metrics.values[f"pearson/{name}"]) for name in parts)],
        ["Inside the 90% interval", *inside],
        ["Its mean width", *widths],
    )


def on_other_corpora(
    model: Model, edition: str, sample: int, suite: str | Path, baseline: str
) -> Iterator[str]:
    """Give r on a sample of each task of a suite, beside the baseline's."""
    systems = {edition: model, baseline: baseline}
    found = sts.benchmark(systems, suite, sample=sample, tracking=False)
    if found.failures:
        raise ValueError(" ".join(found.problems()))
    tasks = tuple(replace(task, measure="pearson") for task in found.suite.tasks)
    r = replace(found, suite=replace(found.suite, tasks=tasks)).table.drop(columns="mean")
    seen = {
        task.name
        for task in tasks
        for result in (found.results[name, task.name] for name in systems)
        if result.exposure.covers(task) or result.record.contaminated_sets()
    }
    means = r.drop(columns=list(seen)).mean(axis=1)
    rows = [[f"`{name}`", *map(figure, r.loc[name]), figure(means[name])] for name in systems]
    if edition != baseline:
        gains = [*(r.loc[edition] - r.loc[baseline]), means[edition] - means[baseline]]
        rows.append(["Gain", *(figure(gain, signed=True) for gain in gains)])
    titles = (name + "†" * (name in seen) for name in r.columns)
    yield from _table([f"r on {sample:,} pairs", *titles, "unseen"], *rows)


def with_card(page: str, edition: str, card: str) -> str:
    """Return the page with an edition's card. A new one goes above its model's older cards."""
    name, heading = edition.partition("@")[0], f"### `{edition}`\n"
    if f"\n## `{name}`\n" not in page:
        page += f"\n## `{name}`\n"
    if heading not in page:
        place = f"\n{heading}\n<!-- figures: {edition} -->\n<!-- end of figures -->\n"
        page = re.sub(rf"(?s)\n## `{name}`\n.*?(?=\n#|\Z)", lambda m: m[0] + place, page, count=1)
    return with_figures(page, edition, card)


def _table(header: Sequence[str], *rows: Sequence[str]) -> Iterator[str]:
    yield ""
    for cells in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        yield f"| {' | '.join(cells)} |"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))

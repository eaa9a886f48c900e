"""Measures how much a built model gains over its encoder's cosine, on pairs that neither saw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sts.arrays import Floats
from sts.config.suites import load_suite
from sts.data.pairs import Pair, PairSet
from sts.errors import ConfigError
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.scored_set import ScoredSet
from sts.features.extraction import Extractor
from sts.model.model import Model
from sts.runner.exposure import Exposure
from sts.runner.finishing import unseen_pairs
from sts.runner.spec import RunSpec

SEMEVAL, OTHERS = "SemEval 2016-2017", "other corpora"
LEVEL = 0.9
_SUITE = "domains"


@dataclass(frozen=True)
class Trial:
    """Holds the sets on which a model is measured, by corpus. SemEval's come first."""

    corpora: dict[str, Sequence[PairSet]]

    @classmethod
    def of(cls, spec: RunSpec, sample: int) -> Self:
        """Return a run's unseen test pairs, and a sample of each corpus that it has not seen."""
        sources = [each.source for each in spec.train]
        seen = Exposure.of_groups(spec.features.groups.values()) | Exposure.of_sets(sources)
        tasks = load_suite(_SUITE, sample=sample).tasks if sample else ()
        others = {task.name: task.test for task in tasks if not seen.covers(task)}
        semeval = unseen_pairs(spec.test, seen.sets)
        if not semeval and not others:
            raise ConfigError(
                "The encoder has seen all the pairs on which its gain could be measured. Let "
                "`sample` draw from the other corpora."
            )
        return cls({name: sets for name, sets in {SEMEVAL: semeval, **others}.items() if sets})

    @property
    def pairs(self) -> list[Pair]:
        """Return all pairs, in the order in which the other methods take their scores."""
        return [pair for sets in self.corpora.values() for each in sets for pair in each.pairs]

    def gains(self, model: Floats, cosine: Floats, ready: Floats) -> dict[str, dict[str, Any]]:
        """Return by corpus each system's Pearson r, and the model's gain over the cosine."""
        systems = [self._estimates(scores) for scores in (model, cosine, ready)]
        return {name: _figures(*(each[name] for each in systems)) for name in systems[0]}

    def share_inside(self, model: Model, scores: Floats) -> float | None:
        """Return the share of SemEval's labels inside the model's intervals, if any are unseen."""
        if SEMEVAL not in self.corpora:
            return None
        gold = np.concatenate([each.gold for each in self.corpora[SEMEVAL]])
        low, high = model.interval(scores[: len(gold)], LEVEL)
        return float(np.mean((low <= gold) & (gold <= high)))

    def _estimates(self, scores: Floats) -> dict[str, Estimate]:
        sizes = [len(each) for sets in self.corpora.values() for each in sets]
        parts = iter(np.split(scores, np.cumsum(sizes)))
        found = {}
        for seed, (name, sets) in enumerate(self.corpora.items()):
            scored = [
                ScoredSet.of_texts(each.source, each.gold, next(parts), each.pairs, each.groups)
                for each in sets
            ]
            found[name] = estimates(scored, seed)[WEIGHTED_MEAN]
        first = {SEMEVAL: found.pop(SEMEVAL)} if SEMEVAL in found else {}
        return first | ({OTHERS: Estimate.mean(list(found.values()))} if found else {}) | found


def model_scores(model: Model, pairs: Sequence[Pair], spec: RunSpec) -> Floats:
    """Return what `Model.predict` would, by way of the feature cache."""
    return model.score_extracted(model.features.extract(pairs, Extractor(spec.workers)))


def encoder_cosines(pairs: Sequence[Pair], spec: RunSpec) -> Floats:
    """Return the encoder's cosines of the whole texts, as they were written."""
    group = {"encoder": spec.features.groups["encoder"]}
    return Extractor(spec.workers).extract(group, pairs)["encoder"][:, 0]


def _figures(model: Estimate, cosine: Estimate, ready: Estimate) -> dict[str, Any]:
    gain = model - cosine
    figures = {"model": model.value, "cosine": cosine.value, "ready": ready.value}
    figures |= {"gain": gain.value, "gain_low": gain.interval.low, "gain_high": gain.interval.high}
    return {name: None if math.isnan(value) else float(value) for name, value in figures.items()}

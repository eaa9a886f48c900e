"""METEOR (Banerjee and Lavie 2005; Denkowski and Lavie 2014)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.features.group import SimilarityGroup
from sts.features.numbering import Numbered, number
from sts.features.surface.meteor.aligner import STAGES, Match, align, align_pairs
from sts.fetch.lookup import checksum, fetch
from sts.lexicons.ppdb import PPDB_RESOURCE
from sts.lexicons.wordnet.database import WORDNET_RESOURCE, load_wordnet
from sts.text.sentence import Sentence, SentencePair
from sts.text.words import STOP_WORDS
from sts.validation import (
    check_choice,
    check_list,
)


class Parameters(NamedTuple):
    alpha: float
    """The weight of recall against precision."""
    beta: float
    """The exponent of the fragmentation."""
    gamma: float
    """The greatest penalty."""
    delta: float
    """The weight of content words against function words."""
    stage_weights: Mapping[str, float]
    waives_penalty: bool
    """Whether texts that match entirely, in one chunk, go unpenalised."""


def _by_stage(*weights: float) -> dict[str, float]:
    return dict(zip(STAGES, weights, strict=True))


PARAMETERS = {
    "original": Parameters(0.9, 3.0, 0.5, 0.5, _by_stage(1.0, 1.0, 1.0, 1.0), False),
    "ranking": Parameters(0.85, 0.2, 0.6, 0.75, _by_stage(1.0, 0.6, 0.8, 0.6), True),
    "adequacy": Parameters(0.75, 1.4, 0.45, 0.7, _by_stage(1.0, 1.0, 0.6, 0.8), True),
}
_STAGE_RESOURCES = {"synonym": WORDNET_RESOURCE, "paraphrase": PPDB_RESOURCE}


class MeteorScore(NamedTuple):
    precision: float
    recall: float
    fragmentation: float
    """Chunks per match."""
    parameters: Parameters

    @property
    def score(self) -> float:
        return float(_score(self.precision, self.recall, self.fragmentation, self.parameters))


def meteor(
    reference: Sequence[str],
    candidate: Sequence[str],
    parameters: Parameters,
    stages: Sequence[str] = STAGES,
) -> MeteorScore:
    precision, recall, fragmentation = _measure(number([reference, candidate]), parameters, stages)
    return MeteorScore(precision.item(), recall.item(), fragmentation.item(), parameters)


def _score(
    precision: Floats | float,
    recall: Floats | float,
    fragmentation: Floats | float,
    parameters: Parameters,
) -> Floats:
    alpha, beta, gamma = parameters[:3]
    weighted = np.where(precision, alpha * precision + (1 - alpha) * recall, 1.0)
    return precision * recall / weighted * (1 - gamma * fragmentation**beta)


def _measure(
    texts: Numbered[str], parameters: Parameters, stages: Sequence[str]
) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and fragmentation for a batch of references, each with its candidate."""
    pairs, rows, columns, stage_numbers = align_pairs(texts, stages)
    lengths = texts.lengths.reshape(-1, 2)
    matches = np.bincount(pairs, minlength=len(lengths))
    prolongs_chunk = (np.diff(pairs) == 0) & (np.diff(rows) == 1) & (np.diff(columns) == 1)
    chunks = matches - np.bincount(pairs[1:][prolongs_chunk], minlength=len(lengths))
    if parameters.waives_penalty:
        chunks[(chunks == 1) & (matches == lengths.max(axis=1))] = 0
    fragmentation = np.where(matches > 0, chunks / np.maximum(matches, 1), 1.0)

    content, function = parameters.delta, 1 - parameters.delta
    is_function = np.fromiter(map(STOP_WORDS.__contains__, texts.items), bool)[texts.numbers]
    function_words = np.diff(np.append(0, is_function.cumsum())[texts.starts]).reshape(-1, 2)
    totals = content * (lengths - function_words) + function * function_words
    credits = np.array([parameters.stage_weights[stage] for stage in stages])[stage_numbers]

    def covered(side: int, positions: Ints) -> Floats:
        weights = np.where(
            is_function[texts.starts[2 * pairs + side] + positions], function, content
        )
        matched = np.bincount(pairs, credits * weights, len(lengths))
        return matched / np.where(matches > 0, totals[:, side], 1.0)

    return covered(1, columns), covered(0, rows), fragmentation


class Meteor(SimilarityGroup):
    source = "Banerjee and Lavie 2005; Denkowski and Lavie 2014"

    def __init__(self, stages: Sequence[str] = STAGES, parameters: str = "adequacy") -> None:
        self.stages = stages
        self.parameters = parameters

    def columns(self) -> Sequence[str]:
        return ("meteor", "meteor_lower_coverage", "meteor_higher_coverage")

    def resources(self) -> dict[str, str]:
        names = [name for stage, name in _STAGE_RESOURCES.items() if stage in self._stages()]
        return {name: checksum(name) for name in names}

    def prepare(self) -> None:
        check_choice("meteor.parameters", self.parameters, PARAMETERS)
        if "synonym" in self._stages():
            load_wordnet()
        if "paraphrase" in self._stages():
            fetch(PPDB_RESOURCE)

    def alignment(self, first: Sentence, second: Sentence) -> list[Match]:
        """The matches behind the columns, as positions in each sentence's `words`."""
        if first.words <= second.words:
            return align(first.words, second.words, self.stages)
        matches = align(second.words, first.words, self.stages)
        return sorted(Match(j, i, stage) for i, j, stage in matches)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        # Equally good alignments may score differently, so the order of the texts is fixed.
        texts = number([words for a, b in pairs for words in sorted((a.words, b.words))])
        parameters = PARAMETERS[self.parameters]
        precision, recall, fragmentation = _measure(texts, parameters, self.stages)
        forward = _score(precision, recall, fragmentation, parameters)
        backward = _score(recall, precision, fragmentation, parameters)
        return np.column_stack([(forward + backward) / 2, *np.sort([precision, recall], axis=0)])

    def _stages(self) -> Sequence[str]:
        check_list("meteor.stages", self.stages)
        for stage in self.stages:
            check_choice("meteor.stages", stage, STAGES)
        return self.stages

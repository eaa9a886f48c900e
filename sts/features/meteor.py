"""METEOR (Banerjee and Lavie 2005; Denkowski and Lavie 2014)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sts.features.group import SimilarityGroup
from sts.features.measures.word_alignment import (
    STAGES,
    Match,
    align,
    aligned_positions,
    count_chunks,
)
from sts.features.options import require_choice, require_list
from sts.resources.fetch import checksum, fetch
from sts.resources.ppdb import PPDB_RESOURCE
from sts.resources.wordnet import WORDNET_RESOURCE, load_wordnet
from sts.text.sentence import Sentence
from sts.text.words import STOP_WORDS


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
        if not self.precision:
            return 0.0
        alpha, beta, gamma = self.parameters[:3]
        mean = self.precision * self.recall / (alpha * self.precision + (1 - alpha) * self.recall)
        return mean * (1 - gamma * self.fragmentation**beta)

    def swapped(self) -> "MeteorScore":
        """With the candidate as the reference."""
        return MeteorScore(self.recall, self.precision, self.fragmentation, self.parameters)


def meteor(
    reference: Sequence[str],
    candidate: Sequence[str],
    parameters: Parameters,
    stages: Sequence[str] = STAGES,
) -> MeteorScore:
    matches = aligned_positions(reference, candidate, stages)
    if not matches:
        return MeteorScore(0.0, 0.0, 1.0, parameters)
    chunks = count_chunks(matches)
    if (
        parameters.waives_penalty
        and chunks == 1
        and len(matches) == len(reference) == len(candidate)
    ):
        chunks = 0
    content, function = parameters.delta, 1 - parameters.delta
    credits = parameters.stage_weights
    in_reference = in_candidate = 0.0
    for row, column, stage in matches:
        in_reference += credits[stage] * (function if reference[row] in STOP_WORDS else content)
        in_candidate += credits[stage] * (function if candidate[column] in STOP_WORDS else content)
    precision = in_candidate / _weighted_length(candidate, content)
    recall = in_reference / _weighted_length(reference, content)
    return MeteorScore(precision, recall, chunks / len(matches), parameters)


def _weighted_length(words: Sequence[str], delta: float) -> float:
    function_words = sum(map(STOP_WORDS.__contains__, words))
    return delta * (len(words) - function_words) + (1 - delta) * function_words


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
        require_choice("meteor.parameters", self.parameters, PARAMETERS)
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

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        # Equally good alignments may score differently, so the order of the texts is fixed.
        reference, candidate = sorted((first.words, second.words))
        result = meteor(reference, candidate, PARAMETERS[self.parameters], self.stages)
        score = (result.score + result.swapped().score) / 2
        return (score, *sorted((result.precision, result.recall)))

    def _stages(self) -> Sequence[str]:
        require_list("meteor.stages", self.stages)
        for stage in self.stages:
            require_choice("meteor.stages", stage, STAGES)
        return self.stages

"""Measures how much of a reference an answer states.

Each clause of the reference is a claim. It is compared with just those clauses of the answer that
speak of it, so that whatever else the answer says costs nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.features.feature_set import FeatureSet
from sts.model.alignment import align_words
from sts.text.differences import contradictions
from sts.text.frequencies import information
from sts.text.normalise import normalise
from sts.text.passages import split_sentences
from sts.text.sentence import Sentence
from sts.text.words import STOP_WORDS

_LONGEST_CLAUSE = 100
_CLAUSE_END = re.compile(r";\s|,\s(?=(?:and|but|while|whereas|although|so)\s)")
# So many of the answer's clauses are searched for a claim's words, which bounds the work.
_MOST_CLAUSES = 3
# A further clause joins the evidence if it adds this share of the claim.
_LEAST_GAIN = 0.15
# A word's closest cosine counts as no match up to the first value, and as a full one from the last.
_MATCH_RANGE = (0.3, 0.7)
_WEIGHT_OF_WORDS = 0.5
_LEFT_BY_CONTRADICTION = 0.5
_MISSING_BELOW = 0.5


@dataclass(frozen=True)
class Claim:
    """Tells how far an answer states one clause of the reference.

    Attributes:
        text: The clause.
        evidence: The clauses of the answer that speak of it.
        share: Its share of the reference, by how much its words tell.
        coverage: How much of it the answer states, from 0 to 1.
        missing: Its words and phrases that have no match in the answer.
        contradictions: What speaks against it, such as `not` or `rises / falls`.
    """

    text: str
    evidence: str
    share: float
    coverage: float
    missing: list[str]
    contradictions: list[str]


class _Evidence(NamedTuple):
    claim: str
    text: str
    weight: float
    stated: float
    missing: list[str]


def claims_of(
    features: FeatureSet, similarity: Callable[[list[Pair]], Floats], pairs: Sequence[Pair]
) -> list[list[Claim]]:
    """Return the claims of each reference, with how far its answer states them.

    Args:
        features: The model's features, which match the words.
        similarity: Gives the model's scores of pairs, from 0 to 1.
        pairs: Each answer with its reference.
    """
    found = [list(_evidence(features, *map(_clauses, pair))) for pair in pairs]
    scores = iter(similarity([(each.text, each.claim) for own in found for each in own]).tolist())
    return [
        [_claim(each, next(scores), sum(other.weight for other in own)) for each in own]
        for own in found
    ]


def total_coverage(claims: Sequence[Claim]) -> float:
    """Return the coverage of a whole reference. An empty one is covered by any answer."""
    return max(0.0, 1 - sum(each.share * (1 - each.coverage) for each in claims))


def _claim(evidence: _Evidence, similarity: float, total_weight: float) -> Claim:
    against = contradictions(Sentence(evidence.text), Sentence(evidence.claim))
    coverage = _WEIGHT_OF_WORDS * evidence.stated + (1 - _WEIGHT_OF_WORDS) * similarity
    coverage *= _LEFT_BY_CONTRADICTION if against else 1
    share = evidence.weight / total_weight
    return Claim(evidence.claim, evidence.text, share, coverage, evidence.missing, against)


def _clauses(text: str) -> list[str]:
    sentences = split_sentences(text, _LONGEST_CLAUSE)
    parts = (part for sentence in sentences for part in _CLAUSE_END.split(normalise(sentence)))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _evidence(features: FeatureSet, answer: list[str], claims: list[str]) -> Iterator[_Evidence]:
    for claim, clauses in zip(claims, _candidates(features, answer, claims), strict=True):
        sides = [align_words(features, Sentence(claim), Sentence(each)).first for each in clauses]
        words = [each.word for each in sides[0]]
        weights = _weights(words)
        matches = np.interp(
            [[each.similarity for each in side] for side in sides], _MATCH_RANGE, (0, 1)
        )
        best, used = np.zeros(len(words)), list[int]()
        for row in np.argsort(-(matches @ weights), kind="stable").tolist():
            if not used or (matches[row] - best).clip(0) @ weights >= _LEAST_GAIN * weights.sum():
                best, used = np.maximum(best, matches[row]), [*used, row]
        text = " ".join(clauses[row] for row in sorted(used))
        stated = float(best @ weights / weights.sum()) if words else float(claim == text)
        missing = _phrases(words, ((best < _MISSING_BELOW) & (weights > 0)).tolist())
        yield _Evidence(claim, text, float(weights.sum()) or 1.0, stated, missing)


def _candidates(features: FeatureSet, answer: list[str], claims: list[str]) -> Iterator[list[str]]:
    """Yield for each claim the closest clauses of the answer, in their order."""
    if len(answer) <= _MOST_CLAUSES:
        yield from [answer or [""]] * len(claims)
        return
    vectors = features.sentence_vectors([*answer, *claims])
    clauses = vectors[: len(answer)].T
    for row in range(len(claims)):
        cosines = vectors[[len(answer) + row]] @ clauses
        cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
        closest = np.argsort(-cosines[0], kind="stable")[:_MOST_CLAUSES]
        yield [answer[position] for position in sorted(closest)]


def _weights(words: Sequence[str]) -> Floats:
    """Return how much each word tells. Function words tell nothing, unless there are no others."""
    lowered = [word.casefold() for word in words]
    weights = np.array([information(word) * (word not in STOP_WORDS) for word in lowered])
    return weights if weights.any() else np.ones(len(words))


def _phrases(words: Sequence[str], is_missing: Sequence[bool]) -> list[str]:
    runs = groupby(zip(words, is_missing, strict=True), key=lambda each: each[1])
    return [" ".join(word for word, _ in run) for missing, run in runs if missing]

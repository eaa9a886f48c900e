"""Measures how much of a reference an answer states.

Each clause of the reference is a claim. It is compared with just those clauses of the answer that
speak of it, so that whatever else the answer says costs nothing.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.features.feature_set import FeatureSet
from sts.model.explanation.alignment import align_words
from sts.model.explanation.parts import Alignment, Claim
from sts.text.frozen.frequencies import information
from sts.text.frozen.passages import split_sentences
from sts.text.frozen.words import split_words
from sts.text.sentence import Sentence
from sts.text.terms import Term, as_read, find_terms
from sts.text.wording import Wording, disorder
from sts.text.yes_no import any_yes_no, opening_yes_no

_LONGEST_CLAUSE = 100
_CLAUSE_END = re.compile(r";\s|,\s(?=(?:and|but|while|whereas|although|so)\s)")
# So many of the answer's clauses are searched for a claim's words, which bounds the work.
_MOST_CLAUSES = 3
# A further clause joins the evidence if it adds this share of the claim.
_LEAST_GAIN = 0.15
# A closest cosine counts as no match up to the first value, and as a full one from the last. Only
# a translation comes so close to a name, and a number or a code has no close match at all.
_MATCH_RANGES = {"word": (0.3, 0.7), "function word": (0.3, 0.7), "name": (0.75, 0.9)}
_MISSING_BELOW = 0.5
_WEIGHT_OF_WORDS = 0.5
# A claim with so few content terms is too short to be judged by a whole sentence's similarity.
_LONGEST_SHORT_CLAIM = 3
# As an answer has this share of a short claim's own terms, so much of the rest is made up.
_CREDIT_FOR_VERBATIM = (0.7, 1.0), (0.0, 0.8)
_MOST_IF_CONTRADICTED = 0.4
# As this share of an answer's words is out of order, so much of its coverage is left.
_LEFT_BY_DISORDER = (0.3, 0.6), (1.0, 0.4)
# Half of all guesses are right, so the reasons count for more than the yes or no.
_SHARE_OF_YES_NO = 0.25


class _Evidence(NamedTuple):
    """Holds what an answer's terms show about one claim, before the model scores the two."""

    claim: str
    text: str
    excerpt: str  # The part of the text that is closest to a short claim, or else all of it.
    weight: float
    matched: float  # The share of the claim's terms that have a close match.
    credit: float
    missing: list[str]
    contradictions: list[str]


def claims_of(
    features: FeatureSet, similarity: Callable[[list[Pair]], Floats], pairs: Sequence[Pair]
) -> list[list[Claim]]:
    """Return the claims of each reference, with how far its answer states them.

    Args:
        features: The model's features, which match the words.
        similarity: Gives the model's scores of pairs, from 0 to 1.
        pairs: Each answer with its reference.
    """
    found = [list(_evidence(features, *map(_clauses, _reasons(*pair)))) for pair in pairs]
    parts = ((text, each.claim) for each in chain(*found) for text in (each.text, each.excerpt))
    asked = list(dict.fromkeys(parts))
    scores = dict(zip(asked, similarity(asked).tolist(), strict=True))
    claims = []
    for pair, own in zip(pairs, found, strict=True):
        answer, reference = map(as_read, pair)
        total = sum(each.weight for each in own)
        stated = [_claim(each, scores, total, reference) for each in own]
        claims.append(_with_yes_no(stated, answer, reference))
    return claims


def total_coverage(claims: Sequence[Claim]) -> float:
    """Return the coverage of a whole reference. An empty one is covered by any answer."""
    return max(0.0, 1 - sum(each.share * (1 - each.coverage) for each in claims))


def _claim(found: _Evidence, scores: dict[Pair, float], total: float, reference: str) -> Claim:
    similarity = max(scores[found.text, found.claim], scores[found.excerpt, found.claim])
    coverage = _WEIGHT_OF_WORDS * found.matched + (1 - _WEIGHT_OF_WORDS) * similarity
    coverage += (1 - coverage) * found.credit
    coverage *= float(np.interp(disorder(found.text, reference), *_LEFT_BY_DISORDER))
    if found.contradictions:
        coverage = _contradicted(coverage)
    share = found.weight / total
    return Claim(found.claim, found.text, share, coverage, found.missing, found.contradictions)


def _contradicted(coverage: float) -> float:
    """Cap a coverage smoothly, so that a near miss still ranks above nonsense."""
    return _MOST_IF_CONTRADICTED * math.tanh(coverage / _MOST_IF_CONTRADICTED)


def _reasons(answer: str, reference: str) -> Pair:
    """Return both texts without their opening yes or no, if the reference has one."""
    given, expected = opening_yes_no(as_read(answer)), opening_yes_no(as_read(reference))
    return (given.rest if given else answer, expected.rest) if expected else (answer, reference)


def _with_yes_no(claims: list[Claim], answer: str, reference: str) -> list[Claim]:
    """Add the reference's yes or no as a claim. The wrong one also contradicts the others."""
    expected, given = opening_yes_no(reference), any_yes_no(answer)
    if not expected or (claims and not given):  # The reasons may imply the answer.
        return claims
    share = _SHARE_OF_YES_NO if claims else 1.0
    claims = [replace(each, share=each.share * (1 - share)) for each in claims]
    if not given:
        return [Claim(expected.phrase, answer, share, 0.0, [expected.phrase], [])]
    if given.value == expected.value:
        return [Claim(expected.phrase, given.phrase, share, 1.0, [], []), *claims]
    against = [f"{given.phrase} / {expected.phrase}"]
    return [
        Claim(expected.phrase, given.phrase, share, 0.0, [], against),
        *(replace(each, coverage=_contradicted(each.coverage)) for each in claims),
    ]


def _clauses(text: str) -> list[str]:
    sentences = split_sentences(text, _LONGEST_CLAUSE)
    parts = (part for sentence in sentences for part in _CLAUSE_END.split(as_read(sentence)))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _evidence(features: FeatureSet, answer: list[str], claims: list[str]) -> Iterator[_Evidence]:
    for claim, clauses in zip(claims, _candidates(features, answer, claims), strict=True):
        if find_terms(claim):
            yield _evidence_of_terms(features, clauses, claim)
        else:  # It is only symbols.
            text = claim if claim in clauses else clauses[0]
            yield _Evidence(claim, text, text, 1.0, float(text == claim), 0.0, [], [])


def _evidence_of_terms(features: FeatureSet, clauses: list[str], claim: str) -> _Evidence:
    terms = find_terms(claim)
    weights = _weights(terms)
    shares = weights / weights.sum()
    alignments = [align_words(features, Sentence(claim), Sentence(each)) for each in clauses]
    wordings = {clause: Wording(clause, claim) for clause in clauses}
    matches = np.array(list(map(_matches, alignments, wordings.values())))
    closest, *others = np.argsort(-(matches @ shares), kind="stable").tolist()
    best, used = matches[closest], [closest]
    for row in others:
        if (matches[row] - best).clip(0) @ shares >= _LEAST_GAIN:
            best, used = np.maximum(best, matches[row]), [*used, row]
    text = " ".join(clauses[row] for row in sorted(used))
    wording = wordings.get(text) or Wording(text, claim)
    is_missing = ((best < _MISSING_BELOW) & (weights > 0)).tolist()
    is_short = np.count_nonzero(weights) <= _LONGEST_SHORT_CLAIM
    return _Evidence(
        claim=claim,
        text=text,
        excerpt=(is_short and _excerpt(alignments[closest])) or text,
        weight=float(weights.sum()),
        matched=float(best @ shares),
        credit=float(np.interp(shares @ wording.stated, *_CREDIT_FOR_VERBATIM)) if is_short else 0,
        missing=_phrases(terms, is_missing),
        contradictions=wording.contradictions(is_missing),
    )


def _excerpt(alignment: Alignment) -> str | None:
    """Return the words of a clause that best match a claim, if the clause is much longer."""
    words, length = alignment.second, len(alignment.first) + 1
    if len(words) <= length + 1:
        return None
    start = np.convolve([each.similarity for each in words], np.ones(length), "valid").argmax()
    return " ".join(each.word for each in words[start : start + length])


def _matches(alignment: Alignment, wording: Wording) -> Floats:
    """Return how well a clause matches each term of a claim, from 0 to 1."""
    cosines: dict[str, float] = {}
    for each in alignment.first:
        for word in split_words(each.word):
            cosines[word] = max(each.similarity, cosines.get(word, 0.0))
    close = [
        np.interp(min(cosines.get(word, 0.0) for word in term.words), limits, (0, 1))
        if (limits := _MATCH_RANGES.get(term.kind))
        else 0.0
        for term in wording.claim
    ]
    return np.maximum(close, wording.stated)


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


def _weights(terms: Sequence[Term]) -> Floats:
    """Return how much each term tells. Function words tell nothing, unless there are no others."""
    weights = np.array(
        [max(map(information, each.words)) * (each.kind != "function word") for each in terms]
    )
    return weights if weights.any() else np.ones(len(terms))


def _phrases(terms: Sequence[Term], is_missing: Sequence[bool]) -> list[str]:
    runs = groupby(zip(terms, is_missing, strict=True), key=lambda each: each[1])
    return [" ".join(term.text for term, _ in run) for missing, run in runs if missing]

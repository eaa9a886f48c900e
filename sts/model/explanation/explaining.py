"""Works out why a pair gets its score and its verdict."""

import math

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.features.topic import TOPIC
from sts.model.coverage import claims_of, total_coverage
from sts.model.explanation.alignment import compare_parts
from sts.model.explanation.comparison import compare_sentences
from sts.model.explanation.contributions import shapley_values
from sts.model.explanation.labels import CLIPPING, MISSING, PASSAGES, label_of
from sts.model.explanation.result import Explanation
from sts.model.explanation.summary import summarise
from sts.model.inputs import GivenPair
from sts.model.scoring import Scorer
from sts.model.verdicts import ModelLike, checked_threshold, judge_of, same_flags, verdicts


def explain_pair(
    model: ModelLike, scorer: Scorer, background: Floats | None, given: GivenPair, coverage: bool
) -> Explanation:
    """Explain a pair's score and verdict. The model adds its interval.

    Args:
        model: The model, which decides the verdict.
        scorer: Its scorer, with its groups prepared.
        background: The features of typical training pairs, if the model has any.
        given: The two texts.
        coverage: Whether to show also how much of the second text the first states.
    """
    features, pair = scorer.features, (given[0] or "", given[1] or "")
    score, baseline, contributions, adjustments = _split_score(scorer, background, pair)
    if is_missing := None in given:
        score, contributions, adjustments = math.nan, {}, {MISSING: math.nan}
    scored, threshold = [(given, score)], checked_threshold(model, None)
    (verdict,) = verdicts(model, scored, same_flags(model, scored, 1, threshold, 1), threshold)
    is_english = judge_of(model).is_english
    rows = compare_sentences(pair, is_english, features.sentence_vectors, scorer.shares)
    alignment, passages, differences = compare_parts(features, scorer.shares, scorer.scale, pair)
    has_coverage = coverage and not is_missing
    claims = claims_of(features, scorer.shares, [pair])[0] if has_coverage else []
    return Explanation(
        texts=pair,
        score=score,
        scale=scorer.scale,
        summary=summarise(model, pair, verdict, rows),
        verdict=verdict.verdict,
        differs=verdict.differs,
        decision=None if model.threshold is None or is_missing else score >= model.threshold,
        baseline=baseline,
        contributions=contributions,
        adjustments=adjustments,
        labels={term: label_of(term, features) for term in contributions | adjustments},
        sentences=[row.shown for row in rows],
        alignment=alignment,
        passages=passages,
        differences=differences,
        edition=model.edition,
        start_edition=model.start_edition,
        coverage=total_coverage(claims) if has_coverage else None,
        claims=claims,
    )


def _split_score(
    scorer: Scorer, background: Floats | None, pair: Pair
) -> tuple[float, float, dict[str, float], dict[str, float]]:
    """Return the score, and the baseline, contributions and adjustments that add up to it."""
    features = scorer.features
    extracted = features.extract_chunk([pair])
    table, score = features.table(extracted), float(scorer.score_extracted(extracted)[0])
    # A measure that is used as it is has no training pairs, so it starts from zeros.
    background = np.zeros_like(table) if background is None else background
    baseline, contributions = shapley_values(
        scorer.unclipped, table[0], background, features.column_groups
    )
    largest_first = dict(sorted(contributions.items(), key=lambda item: -abs(item[1])))
    by_parts = float(scorer.score_parts(extracted)[0])
    cause = scorer.rules([pair])[0] or (PASSAGES if extracted.split.is_split else CLIPPING)
    steps = {cause: by_parts - float(scorer.unclipped(table)[0]), TOPIC: score - by_parts}
    return score, baseline, largest_first, {term: step for term, step in steps.items() if step}

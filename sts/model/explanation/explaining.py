"""Works out why a pair gets its score."""

import math
from dataclasses import replace

import numpy as np

from sts.arrays import Floats
from sts.model.coverage import claims_of, total_coverage
from sts.model.explanation.alignment import compare_parts
from sts.model.explanation.contributions import shapley_values
from sts.model.explanation.result import Explanation
from sts.model.inputs import GivenPair
from sts.model.scoring import Scorer

MISSING = "missing text"


def explain_pair(
    scorer: Scorer, background: Floats | None, given: GivenPair, coverage: bool
) -> Explanation:
    """Explain a pair's score. The model adds its decision, interval and edition.

    Args:
        scorer: The model's scorer, with its groups prepared.
        background: The features of typical training pairs, if the model has any.
        given: The two texts.
        coverage: Whether to show also how much of the second text the first states.
    """
    features, pair = scorer.features, (given[0] or "", given[1] or "")
    extracted = features.extract_chunk([pair])
    table, score = features.table(extracted), float(scorer.score_extracted(extracted)[0])
    # A measure that is used as it is has no training pairs, so it starts from zeros.
    background = np.zeros_like(table) if background is None else background
    baseline, contributions = shapley_values(
        scorer.unclipped, table[0], background, features.column_groups
    )
    adjustment = score - float(scorer.unclipped(table)[0])
    cause = scorer.rules([pair])[0] or ("passages" if extracted.split.is_split else "clipping")
    alignment, passages, differences = compare_parts(features, scorer.shares, scorer.scale, pair)
    explanation = Explanation(
        texts=pair,
        score=score,
        scale=scorer.scale,
        decision=None,
        baseline=baseline,
        contributions=dict(sorted(contributions.items(), key=lambda item: -abs(item[1]))),
        adjustments={cause: adjustment} if adjustment else {},
        alignment=alignment,
        passages=passages,
        differences=differences,
    )
    if None in given:
        return replace(
            explanation, score=math.nan, contributions={}, adjustments={MISSING: math.nan}
        )
    if not coverage:
        return explanation
    (claims,) = claims_of(features, scorer.shares, [pair])
    return replace(explanation, coverage=total_coverage(claims), claims=claims)

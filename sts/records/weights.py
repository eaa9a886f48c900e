"""Combines the fields' similarities into the odds that two records are the same.

Without labels, each field votes for or against, with the rarity of its values as its weight.
Decisions then correct those votes by logistic regression, whose prior is to change nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from sts.arrays import Floats, Ints, Mask
from sts.records.comparison import Evidence
from sts.records.fields import UNSEEN_ROWS

# A field of this similarity votes neither way, and all fields together are worth so many nats.
NEUTRAL, STEEPNESS = 0.55, 15.0
# To rule out chance, agreements must exceed the log of `Weights.strangers` by this margin, in
# nats. Each conflict takes some away, and a share of any shortfall counts against the pair.
_MARGIN, _CONFLICT, _SHORTFALL = 1.5, 3.0, 0.5
_LOG_ODDS_OF_TWO_PEOPLE = -1.0
# A field counts in full if it agrees in this share of the likely duplicates. A timestamp does not.
_USUAL_AGREEMENT, _AGREES, _IMAGINED_SHARE = 0.3, 0.6, 0.01
_DUPLICATES_OF_A_RECORD = 0.2, 3
_ROUNDS, _BENEFIT_OF_DOUBT = 2, 1.5
# The prior's standard deviations: of the intercept, of a field's vote, and of its conflicts.
_SPREADS = 1.0, 0.7, 2.0
_LEAST_VOTE = 0.25
# Users also accept pairs for reasons that no field shows, which must teach nothing.
_UNEXPLAINED = 0.02
_QUESTIONS_ON_A_RECORD = 2
# Before any decision, the odds are this much less sure than they seem.
_CAUTION = 0.5


@dataclass(frozen=True)
class Weights:
    """Holds how much each field counts.

    Attributes:
        strangers: How many other records a record has for each duplicate of it. The more, the
            likelier is an agreement by chance.
        reliability: For each field, from 0 if duplicates hardly ever agree in it to 1.
        corrections: The coefficients that decisions have taught, if there were any.
    """

    strangers: float
    reliability: Floats
    corrections: Floats | None = None

    @classmethod
    def estimated(cls, evidence: Evidence, records: int, trusted: Mask) -> "Weights":
        """Return the weights for a list, without any labels.

        Args:
            evidence: The evidence on its candidate pairs.
            records: Its length.
            trusted: The fields that count in full even if they never agree. In a list without
                duplicates, the likeliest pairs are namesakes, whose dates of birth all differ.
        """
        weights = cls(records, np.ones(evidence.similarity.shape[1]))
        agrees, is_filled = evidence.similarity > _AGREES, ~np.isnan(evidence.similarity)
        imagined = 2 + records * _IMAGINED_SHARE  # A few namesakes must not discredit a field.
        for _ in range(_ROUNDS):
            log_odds = weights.log_odds(evidence)
            likely = expit(log_odds + _BENEFIT_OF_DOUBT) ** 2
            agreed = likely @ agrees + imagined * 2 * _USUAL_AGREEMENT
            share = agreed / (likely @ is_filled + imagined)
            reliability = np.where(trusted, 1, (share / _USUAL_AGREEMENT).clip(max=1) ** 2)
            duplicates = np.clip(
                (2 * expit(log_odds).sum() + 1) / records, *_DUPLICATES_OF_A_RECORD
            )
            weights = cls((records + UNSEEN_ROWS) / duplicates, reliability)
        return weights

    def log_odds(self, evidence: Evidence) -> Floats:
        """Return the log of the odds that each pair is the same thing."""
        start, features = self._terms(evidence)
        return start if self.corrections is None else start + features @ self.corrections

    def without_chance(self) -> "Weights":
        """Return the weights for pairs that are known not to have met by chance."""
        return replace(self, strangers=np.finfo(float).tiny)

    def shares(self, rarity: Floats) -> Floats:
        """Return each field's share of what conflicts cost, for values of this typical rarity."""
        count = len(rarity)
        # In the first pair all fields agree, and in each other one field conflicts.
        similarity = 1 - np.eye(count + 1, count, -1)
        pairs = Evidence(similarity, np.tile(rarity, (count + 1, 1)), np.zeros(count + 1, bool))
        costs = -np.diff(self.log_odds(pairs)).cumsum()
        return costs / max(costs.sum(), 1e-9)

    def taught(self, evidence: Evidence, labels: Floats) -> "Weights":
        """Return the weights after decisions on these pairs: 1 for the same thing, and else 0."""
        start, features = self._terms(evidence)
        signs, unexplained = 2 * labels - 1, np.where(labels == 1, np.log(_UNEXPLAINED), -np.inf)

        def loss(corrections: Floats) -> tuple[float, Floats]:
            margins = signs * (start + features @ corrections)
            explained = log_expit(margins)
            likelihood = np.logaddexp(explained, unexplained)
            pull = signs * expit(-margins) * np.exp(explained - likelihood)
            return corrections @ corrections / 2 - likelihood.sum(), corrections - pull @ features

        # No vote may change its side, and no conflict may speak for a pair.
        fields, least = len(self.reliability), (_LEAST_VOTE - 1) / _SPREADS[1]
        bounds = [(None, None), *[(least, None)] * (fields + 2), *[(None, 0)] * fields]
        found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds)
        return replace(self, corrections=found.x)

    def questions(self, evidence: Evidence, ends: Ints, count: int) -> list[int]:
        """Return the positions of the `count` pairs whose decisions would teach most, in order.

        Each is the pair that would most narrow the corrections after those before it, as in a
        D-optimal design. So the pairs are uncertain, and differ in the fields that make them so.

        Args:
            evidence: The evidence on the pairs to choose from.
            ends: The two records of each.
            count: How many to choose.
        """
        likely = expit(_CAUTION * self.log_odds(evidence))
        slopes = self._terms(evidence)[1] * np.sqrt(likely * (1 - likely))[:, None]
        gains, covariance = (slopes**2).sum(axis=1), np.eye(slopes.shape[1])
        chosen, asked = list[int](), np.zeros(ends.max(initial=0) + 1, int)
        while len(chosen) < count and gains.max(initial=0) > 0:
            chosen.append(best := int(gains.argmax()))
            step = covariance @ slopes[best] / np.sqrt(1 + gains[best])
            covariance -= np.outer(step, step)
            gains -= (slopes @ step) ** 2
            asked[ends[best]] += 1
            gains[best] = 0
            gains[(asked[ends] >= _QUESTIONS_ON_A_RECORD).any(axis=1)] = 0
        return chosen

    def _terms(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """Return the log odds without decisions, and the features, scaled to a prior of 1."""
        is_filled, similarity = ~np.isnan(evidence.similarity), np.nan_to_num(evidence.similarity)
        weights, gaps = self.reliability * evidence.rarity, is_filled * (1 - similarity) ** 2
        shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-9)
        votes = STEEPNESS * is_filled * shares * (similarity - NEUTRAL)
        nats = (weights * similarity**2).sum(axis=1) - _CONFLICT * gaps @ self.reliability
        chance = _SHORTFALL * (nats - np.log(self.strangers) - _MARGIN).clip(max=0)
        total = votes.sum(axis=1) + chance
        household = evidence.are_two_people * (_LOG_ODDS_OF_TWO_PEOPLE - total).clip(max=0)
        parts = np.ones(len(total)), np.column_stack([votes, chance, household]), gaps
        features = [spread * part for spread, part in zip(_SPREADS, parts, strict=True)]
        return total + household, np.column_stack(features)

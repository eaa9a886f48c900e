"""What a comparison found, in figures and in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from sts.analysis.wording import figure, interval
from sts.evaluation.correlation import Interval
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.evaluation.standing import Standing

Basis = Literal["test", "cv"]
"""What runs are scored on: the test sets, or their out-of-fold predictions."""

LEVEL = 0.05
_TEST_TITLES = {"williams": "Williams' test", "steiger": "Steiger's test"}


@dataclass(frozen=True, kw_only=True)
class Difference:
    """Two runs on one set, or in the weighted mean. None does not apply; NaN is undefined."""

    dataset: str
    pairs: int
    first: float
    second: float
    difference: float
    """The first run's r less the second's."""
    between: float | None
    """The correlation between the two runs' predictions."""
    zou: Interval | None
    statistic: float | None
    """Williams' t or Steiger's z."""
    p_test: float | None
    bootstrap: Interval
    p_bootstrap: float
    p_holm: float
    """`p` after Holm's correction."""
    identical: bool
    """Whether the predictions are the same, but perhaps for their scale."""
    undefined: str | None

    @property
    def p(self) -> float:
        """The larger p-value, which is valid if either test is. The test assumes normal scores
        and no repeated pairs; the bootstrap needs many pairs."""
        return self.p_bootstrap if self.p_test is None else max(self.p_bootstrap, self.p_test)

    @property
    def holds(self) -> bool:
        return self.p_holm < LEVEL


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    differences: tuple[Difference, ...]
    """One for each set, then the weighted mean."""

    @property
    def mean(self) -> Difference:
        return self.differences[-1]

    def sentences(self) -> list[str]:
        """Which differences hold: first in the weighted mean, then by set."""
        sets = self.differences[:-1]
        if len(sets) == 1:
            return [self._verdict(sets[0], f"on {sets[0].dataset}")]
        sentences = [self._verdict(self.mean, "in the weighted mean")]
        if self.mean.identical:
            return sentences
        by_finding: dict[str, list[str]] = {}
        for each in sorted(sets, key=lambda each: not each.holds):
            by_finding.setdefault(self._finding(each), []).append(each.dataset)
        return sentences + [f"On {_listed(names)}, {said}." for said, names in by_finding.items()]

    def _finding(self, each: Difference) -> str:
        if each.undefined:
            return f"the runs cannot be compared: {each.undefined}"
        if each.identical:
            return "the predictions are the same"
        return f"{self._ranked(each)[0]} is better" if each.holds else "the gap may be chance"

    def _verdict(self, each: Difference, where: str) -> str:
        both = f"{self.first} and {self.second}"
        if each.undefined:
            return f"{both} cannot be compared {where}: {each.undefined}."
        if each.identical:
            return f"{both} make the same predictions."
        better, worse = self._ranked(each)
        low, high = each.bootstrap
        bounds = each.bootstrap if better == self.first else Interval(-high, -low)
        evidence = (
            f"by {figure(abs(each.difference))} {interval(bounds)} "
            f"(corrected {_p_statement(each.p_holm)})"
        )
        if each.holds:
            return f"{better} is better than {worse} {where}, {evidence}."
        return f"{better} leads {worse} {where} {evidence}, which may be chance."

    def _ranked(self, each: Difference) -> tuple[str, str]:
        return (self.first, self.second) if each.difference >= 0 else (self.second, self.first)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    on: Basis
    test: str
    seed: int
    resamples: int
    family_size: int
    """How many differences Holm's correction covers: all that are defined, in all contrasts."""
    standings: Mapping[str, tuple[Standing, ...]]
    """By run: its r on each set and in the weighted mean, with the test against zero."""
    contrasts: tuple[Contrast, ...]

    def sentences(self) -> list[str]:
        return [sentence for contrast in self.contrasts for sentence in contrast.sentences()]

    def method(self) -> str:
        """What was tested and what `holds` means, to go under the tables."""
        pairs = "test pairs" if self.on == "test" else "out-of-fold predictions for training pairs"
        family = "1 difference" if self.family_size == 1 else f"{self.family_size} differences"
        return (
            f"Pearson's r on {pairs}, with 95% intervals. A difference holds if p < {LEVEL} after "
            f"Holm's correction over the {family} tested here. For a set, p is the larger of those "
            f"from {_TEST_TITLES[self.test]} and from a paired bootstrap ({self.resamples:,} "
            "resamples of distinct pairs); the weighted mean has only the bootstrap. The "
            "intervals are not corrected."
        )


def p_value(p: float | None) -> str:
    """As `figure`, but never rounded to zero."""
    return "<0.001" if p is not None and p < 0.001 else figure(p)


def _p_statement(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {figure(p)}"


def set_title(dataset: str) -> str:
    return "weighted mean" if dataset == WEIGHTED_MEAN else dataset


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last

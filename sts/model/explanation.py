"""Why two texts got their score."""

from dataclasses import asdict, dataclass
from typing import Any

from sts.data.pairs import Pair, Scale


@dataclass(frozen=True)
class AlignedWord:
    word: str
    partner: int | None
    """The position of its match among the other text's words."""
    kind: str | None
    """`soft` for an encoder's closest word; or METEOR's stage: exact, stem, synonym, paraphrase."""
    similarity: float
    """The cosine of a soft match, 1 for any other, and 0 without one."""


@dataclass(frozen=True)
class Alignment:
    method: str
    """`soft` or `meteor`."""
    first: list[AlignedWord]
    second: list[AlignedWord]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """`baseline`, the `contributions` and the `adjustments` add up to `score`."""

    texts: Pair
    score: float
    scale: Scale
    decision: bool | None
    """The answer of a yes/no model."""
    baseline: float
    """The mean prediction for typical training pairs."""
    contributions: dict[str, float]
    """The Shapley value of each feature group, the largest first."""
    adjustments: dict[str, float]
    """What `clipping`, or the rule for `identical texts` or an `empty text`, changed."""
    alignment: Alignment
    differences: dict[str, tuple[list[str], list[str]]]
    """By kind of detail, what only the first text has, and what only the second has."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

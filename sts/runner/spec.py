"""What a run is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from sklearn.base import BaseEstimator

from sts.data.pairs import Pair, PairSet
from sts.evaluation.published import PUBLISHED
from sts.features.extraction import Extractor
from sts.features.feature_set import Extracted, FeatureSet
from sts.support.cluster import on_cluster
from sts.support.errors import ConfigError

Protocol = Literal["pooled", "per_set"]
Evaluation = Literal["test", "cv", "both"]


@dataclass(frozen=True, eq=False, kw_only=True)
class RunSpec:
    name: str
    train: tuple[PairSet, ...]
    test: tuple[PairSet, ...]
    features: FeatureSet
    learner: BaseEstimator
    protocol: Protocol = "pooled"
    """`per_set`: a test set with a training set of its name uses only that one."""
    evaluate: Evaluation = "test"
    """`cv` cross-validates on the training pairs; it fits no final model and reads no test pair."""
    augment: float = 0.0
    """The share of training pairs whose sentences are rewritten by rule into further pairs."""
    allow_leak: bool = False
    """Evaluate even on pairs that a pretrained model was trained on."""
    folds: int = 5
    seed: int = 0
    workers: int = -1
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then extract features and fit phase one."""
    cache: bool = True
    max_characters: int = 10_000
    published: str | None = None
    """The published system to show beside this one."""
    config: Mapping[str, Any] = field(default_factory=dict)
    """The settings behind all of the above, for the record."""

    def __post_init__(self) -> None:
        _check_choice("data.protocol", self.protocol, get_args(Protocol))
        _check_choice("evaluate", self.evaluate, get_args(Evaluation))
        if self.published is not None:
            _check_choice("published", self.published, tuple(PUBLISHED))
        _check_whole_number("folds", self.folds, lowest=2)
        _check_whole_number("seed", self.seed, lowest=0)
        if not isinstance(self.augment, int | float) or not 0 <= self.augment <= 1:
            raise ConfigError(f"data.augment is {self.augment!r}; it must be a share from 0 to 1.")
        if self.workers != -1:
            _check_whole_number("workers", self.workers, lowest=1)
        if not self.train and not self.test:
            raise ConfigError("There is no data: set data.train=[...], data.test=[...] or both.")

    @property
    def cross_validates(self) -> bool:
        """Also without a test set, where the folds are the only evaluation there can be."""
        return self.evaluate != "test" or not self.test

    def extract(self, pairs: Sequence[Pair]) -> Extracted:
        """Their features, with this run's workers or cluster, and its use of the cache."""
        with on_cluster(self.cluster):
            return self.features.extract(pairs, Extractor(self.workers, self.cache))


def _check_choice(key: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ConfigError(f"{key} is {value!r}; choose from {', '.join(choices)}.")


def _check_whole_number(key: str, value: object, lowest: int) -> None:
    if not isinstance(value, int) or value < lowest:
        raise ConfigError(f"{key} is {value!r}; it must be a whole number from {lowest}.")

"""Learns a score from the hidden states of the inference model's forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sts.arrays import Floats, Ints, State
from sts.data.overlap import pair_key
from sts.data.pairs import Pair
from sts.encoders.network import missing_layers
from sts.encoders.pair_encoder import pair_encoder
from sts.encoders.published import NLI_MINILM
from sts.errors import DataError
from sts.features.neural.cross_encoder import PairEncoderGroup
from sts.text.frozen.normalise import normalise
from sts.text.sentence import SentencePair, analyse
from sts.validation import check_choice

# Per column, so that the same range suits any width of standardised table.
PENALTIES = np.logspace(-2, 2, 9)


# Which quarters of `PairOutput.states` to take.
_POOLINGS = {"first": [0, 2], "mean": [1, 3], "both": [0, 1, 2, 3]}


@dataclass(eq=False, repr=False)
class EntailmentProbe(PairEncoderGroup):
    """Gives the prediction of a ridge regression on two layers of a cross-encoder.

    As with scikit-learn's `TargetEncoder`, `fit_transform` differs from `fit` and `transform`: it
    gives each training pair the value from a fit without it, which the next learner can trust. The
    first arguments are those of `NeuralGroup`.

    Args:
        pooling: Which vectors it reads: the `first` token's, the `mean` ones, or `both`.
    """

    source = "Alain and Bengio 2016"
    learns = True

    model: str = NLI_MINILM
    name: str = "nli"
    pooling: str = "first"

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_probe"]

    def check_settings(self) -> None:
        super().check_settings()
        check_choice("EntailmentProbe.pooling", self.pooling, _POOLINGS)

    def prepare(self) -> None:
        # The network is loaded only when a pair turns up whose states are not stored.
        self.check_settings()

    def precompute(self, pairs: Sequence[Pair]) -> None:
        self.prepare()
        pair_encoder(self.choice()).keep([(normalise(a), normalise(b)) for a, b in pairs])

    def fit(self, pairs: Sequence[Pair], gold: Floats | None = None) -> Self:
        self.fit_transform(pairs, gold)
        return self

    def fit_transform(self, pairs: Sequence[Pair], gold: Floats | None = None) -> Floats:
        numbers: dict[Pair, int] = {}
        repeats = [numbers.setdefault(pair_key(pair), len(numbers)) for pair in pairs]
        return self.fit_held_out(pairs, gold, np.array(repeats, dtype=int))

    def fit_held_out(self, pairs: Sequence[Pair], gold: Floats | None, fold_groups: Ints) -> Floats:
        self.prepare()
        if gold is None or len(np.unique(fold_groups)) < 2 or not np.isfinite(gold).all():
            raise DataError(
                "The entailment probe learns from scored pairs: it needs a score for each, and at "
                "least two distinct pairs or groups of pairs."
            )
        ridge = fit_ridge(self._states(analyse(pairs)), np.asarray(gold, dtype=float), fold_groups)
        self.weights_, self.intercept_ = ridge.weights, ridge.intercept
        return ridge.held_out[:, None]

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        states = self._states(pairs).reshape(len(pairs), len(self.weights_))
        return (states @ self.weights_ + self.intercept_)[:, None]

    def export_state(self) -> State:
        return {"weights": self.weights_, "intercept": self.intercept_}

    def restore_state(self, state: State) -> None:
        self.weights_, self.intercept_ = state["weights"], state["intercept"]

    def _states(self, pairs: Sequence[SentencePair]) -> Floats:
        rows = []
        for reading in self.readings(pairs):
            if not reading.states.size:
                raise missing_layers(self.model)
            rows.append(reading.states.reshape(4, -1)[_POOLINGS[self.pooling]].ravel())
        return np.array(rows, dtype=np.float32)


class RidgeFit(NamedTuple):
    weights: Floats
    intercept: float
    penalty: float
    held_out: Floats


def fit_ridge(table: Floats, target: Floats, groups: Ints) -> RidgeFit:
    """Fit on standardised columns, with the penalty whose held-out error is least.

    Each row's prediction from the other groups, of which there must be one, comes in closed form.
    scikit-learn's `RidgeCV` leaves out single rows only, so a row's repeat would give it away.
    """
    centre, spread = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float)
    spread[spread == 0] = 1.0
    standard = (table - centre) / spread
    basis, variances = _principal_basis(standard)
    mean = float(target.mean())
    projected = basis.T @ (target - mean)

    penalties = PENALTIES * table.shape[1]
    shrinkage = variances[:, None] / (variances[:, None] + penalties)
    residuals = (target - mean)[:, None] - basis @ (shrinkage * projected[:, None])
    errors = residuals / (1 - 1 / len(target) - basis**2 @ shrinkage)
    for rows in _repeated(groups):
        part = basis[rows]
        for column, shrink in enumerate(shrinkage.T):
            leverage = (part * shrink) @ part.T + 1 / len(target)
            outside = np.eye(len(rows)) - leverage
            errors[rows, column] = np.linalg.solve(outside, residuals[rows, column])

    best = int((errors**2).sum(axis=0).argmin())
    weights = standard.T @ (basis @ (projected / (variances + penalties[best]))) / spread
    intercept = mean - float(centre @ weights)
    return RidgeFit(weights, intercept, float(penalties[best]), target - errors[:, best])


def _principal_basis(table: Floats) -> tuple[Floats, Floats]:
    """Return the left singular vectors and squared singular values, by the smaller Gram matrix."""
    is_wide = len(table) <= table.shape[1]
    variances, vectors = np.linalg.eigh(table @ table.T if is_wide else table.T @ table)
    real = variances > max(variances[-1], 1.0) * 1e-10
    variances, vectors = variances[real], vectors[:, real]
    return (vectors if is_wide else table @ (vectors / np.sqrt(variances))), variances


def _repeated(groups: Ints) -> list[Ints]:
    """Return the rows of each group that has more than one."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return [rows for rows in members if len(rows) > 1]

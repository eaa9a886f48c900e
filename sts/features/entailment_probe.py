"""A score learned from the hidden states of the inference model's forward pass."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from sts.data.overlap import pair_key
from sts.data.pairs import Pair
from sts.features.cross_encoder import PairEncoderGroup
from sts.features.measures.held_out_ridge import fit_ridge
from sts.features.options import require_choice
from sts.resources.encoders.known import NLI_MINILM
from sts.resources.encoders.network import missing_layers
from sts.resources.encoders.pair_encoder import pair_encoder
from sts.support.arrays import Floats, Ints, State
from sts.support.errors import DataError
from sts.text.normalise import normalise
from sts.text.sentence import SentencePair, analyse

# Which quarters of `Reading.states` to take.
_POOLINGS = {"first": [0, 2], "mean": [1, 3], "both": [0, 1, 2, 3]}


class EntailmentProbe(PairEncoderGroup):
    """A ridge regression on two layers' `first` token vectors, `mean` vectors, or `both`.

    As with scikit-learn's `TargetEncoder`, `fit_transform` differs from `fit` and `transform`: it
    gives each training pair the value from a fit without it, which the next learner can trust.
    """

    source = "Alain and Bengio 2016"
    learns = True

    def __init__(
        self,
        model: str = NLI_MINILM,
        name: str = "nli",
        revision: str | None = None,
        backend: str = "auto",
        onnx_file: str | None = None,
        training_data: Sequence[str] | None = None,
        pooling: str = "first",
    ) -> None:
        super().__init__(model, name, revision, backend, onnx_file, training_data)
        self.pooling = pooling

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_probe"]

    def prepare(self) -> None:
        require_choice("EntailmentProbe.pooling", self.pooling, _POOLINGS)
        # The network is loaded only when a pair turns up whose states are not stored.
        self.choice()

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

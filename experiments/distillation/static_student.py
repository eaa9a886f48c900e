"""Trains the network of the group `static`, which sts/features/neural/static_network.py runs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from experiments.distillation.training import fit
from sts.arrays import Floats, Ints, State
from sts.data.pairs import Pair
from sts.encoders.static import StaticEncoder
from sts.features.neural.static_alignment import TOKEN_MEASURES, match_tokens
from sts.features.neural.static_network import load_network, pair_scores, token_inputs

_WIDTH = 64
_EPOCHS = 8
_BATCH_SIZE = 128
_DROPOUT = 0.2
# The measures lie from 0 to 1, and would otherwise be slow to compete with the token's vector.
_MEASURES_GAIN = 6.0
_TOLERANCE = 1e-3


class StaticStudent(nn.Module):
    """Scores the pairs that it was given, by their numbers."""

    def __init__(self, encoder: StaticEncoder, pairs: Sequence[Pair]) -> None:
        super().__init__()
        self.tokens = encoder.vocabulary.encode([text for pair in pairs for text in pair])
        self.matches = match_tokens(encoder, self.tokens)
        self.inputs = torch.tensor(token_inputs(encoder))
        self.own, self.partner = (nn.Linear(self.inputs.shape[1], _WIDTH, False) for _ in range(2))
        self.measures = nn.Linear(len(TOKEN_MEASURES), _WIDTH)
        self.importance = nn.Linear(_WIDTH, 1, bias=False)
        self.judge, self.output = nn.Linear(4 * _WIDTH + 1, _WIDTH), nn.Linear(_WIDTH, 1)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, pairs: Ints) -> Tensor:
        texts = np.column_stack([2 * pairs, 2 * pairs + 1]).ravel()
        starts, lengths = self.tokens.starts[texts], np.diff(self.tokens.starts)[texts]
        rows = np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
        hidden = self.measures(_MEASURES_GAIN * torch.tensor(self.matches.measures[rows]))
        for layer, ids in ((self.own, self.tokens.ids), (self.partner, self.matches.partner_ids)):
            used, positions = np.unique(ids[rows], return_inverse=True)
            own = self.dropout(layer(self.inputs[used]))
            hidden = hidden + own.index_select(0, torch.tensor(positions))
        hidden = hidden.relu()
        weights, sizes = 1e-4 + self.importance(hidden).sigmoid(), torch.tensor(lengths)
        total, count, largest = (
            torch.segment_reduce(values, kind, lengths=sizes)
            for values, kind in ((weights * hidden, "sum"), (weights, "sum"), (hidden, "max"))
        )
        pooled = torch.cat([total / count, largest], 1)
        first, second = pooled[0::2], pooled[1::2]
        cosines = torch.tensor(self.matches.cosines[pairs, None])
        both = torch.cat([first + second, (first - second).abs(), cosines], 1)
        return (cosines + self.output(self.judge(both).relu()))[:, 0]

    def arrays(self) -> State:
        """Return the weights, as `load_network` takes them."""

        def matrix(layer: nn.Linear, gain: float = 1.0) -> Floats:
            bias = [] if layer.bias is None else [layer.bias[None]]
            return torch.cat([gain * layer.weight.T, *bias]).detach().contiguous().numpy()

        plain = {
            name: matrix(getattr(self, name)) for name in ("own", "partner", "judge", "output")
        }
        return plain | {
            "measures": matrix(self.measures, _MEASURES_GAIN),
            "importance": matrix(self.importance)[:, 0],
        }


def train(encoder: StaticEncoder, pairs: Sequence[Pair], targets: Floats) -> State:
    """Return the weights of a network that has learned to give these pairs their targets."""
    torch.manual_seed(0)
    student = StaticStudent(encoder, pairs)
    orders = (np.random.default_rng(epoch).permutation(len(pairs)) for epoch in range(_EPOCHS))
    epochs = [np.array_split(order, -(-len(pairs) // _BATCH_SIZE)) for order in orders]
    fit(student, student, epochs, targets)
    arrays, sample = student.arrays(), np.arange(min(len(pairs), _BATCH_SIZE))
    compiled = pair_scores(load_network(encoder, arrays), student.tokens, student.matches)
    if np.abs(compiled[sample] - student(sample).detach().numpy()).max() > _TOLERANCE:
        raise ValueError("The compiled network gives other scores than the trained one.")
    return arrays

"""Defines and trains the student: a small network that compares two texts' token vectors.

It aligns, compares and pools, after Parikh et al. (2016). The encoder below it stays as it is.
"""

import io
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.distillation.training import fit
from sts.arrays import Floats, Ints
from sts.parallel.executor import chunked

TokenPair = tuple[Floats, Floats]

_WIDTH = 128
_MEASURES = 7
_DROPOUT = 0.1
_EPOCHS = 6
_BATCH_SIZE = 64
_BATCHES_SORTED_TOGETHER = 200
_EXCLUDED = -1e4


class Student(nn.Module):
    """Scores pairs from two layers of an encoder of this `width`. Rows of zeros are padding."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(2 * width, _WIDTH))
        self.sharpness = nn.Parameter(torch.tensor([1.0, 1.0, 0.3]))
        self.compare = nn.Linear(3 * _WIDTH + _MEASURES, _WIDTH)
        self.context = nn.Linear(3 * _WIDTH, _WIDTH)
        self.importance = nn.Linear(_WIDTH, 1)
        self.judge = nn.Sequential(
            nn.Linear(4 * _WIDTH + 1, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1)
        )

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        masks = [(each.abs().amax(2) > 0).float() for each in (first, second)]
        (a, a_whole), (b, b_whole) = self._read(first), self._read(second)
        cosines = torch.stack([x @ y.transpose(1, 2) for x, y in zip(a[1:], b[1:], strict=True)], 3)
        cosine = (a_whole * b_whole).sum(1, keepdim=True)
        one = self._side(a[0], b[0], cosines, *masks)
        other = self._side(b[0], a[0], cosines.transpose(1, 2), *masks[::-1])
        both = torch.cat([one + other, (one - other).abs(), cosine], 1)
        return (cosine + self.judge(both))[:, 0]

    def _read(self, tokens: Tensor) -> tuple[list[Tensor], Tensor]:
        """Return the tokens' projections and three views of length 1, and the texts' vectors."""
        layers = tokens.chunk(2, dim=2)
        last, middle = (functional.normalize(each, dim=2) for each in layers)
        own = self.project(torch.cat([last, middle], 2) * last.shape[2] ** 0.5)
        views = [own, last, middle, functional.normalize(own, dim=2)]
        return views, functional.normalize(layers[0].sum(1), dim=1)

    def _side(
        self, own: Tensor, other: Tensor, cosines: Tensor, mask: Tensor, other_mask: Tensor
    ) -> Tensor:
        """Return one vector that says how well the other text matches each token of this one."""
        outside = _EXCLUDED * (1 - other_mask[:, None])
        attention = (10 * (cosines * self.sharpness).sum(3) + outside).softmax(2) * mask[..., None]
        matched = attention @ other
        # Whether a token's neighbours align with its match's neighbours, and how far it has moved.
        in_order = attention[:, 1:, 1:].mul(attention[:, :-1, :-1]).sum(2, keepdim=True)
        moved = attention @ _positions(other_mask) - _positions(mask)
        measures = [
            (cosines + outside[..., None]).amax(2),
            functional.pad(in_order, (0, 0, 1, 0)),
            functional.pad(in_order, (0, 0, 0, 1)),
            moved.abs(),
            attention.amax(2, keepdim=True),
        ]
        parts = [own, own - matched, own * matched, 4 * torch.cat(measures, 2)]
        compared = functional.gelu(self.compare(torch.cat(parts, 2))) * mask[..., None]
        padded = functional.pad(compared, (0, 0, 1, 1))
        nearby = torch.cat([padded[:, :-2], compared, padded[:, 2:]], 2)
        compared = compared + functional.gelu(self.context(nearby))
        outside = _EXCLUDED * (1 - mask[..., None])
        mean = ((self.importance(compared) + outside).softmax(1) * compared).sum(1)
        return torch.cat([mean, (compared + outside).amax(1)], 1)


def train(pairs: Sequence[TokenPair], targets: Floats) -> Student:
    """Return a student that has learned to give these pairs their targets."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    student = Student(pairs[0][0].shape[1] // 2)
    pairs = [(a, b) if len(a) >= len(b) else (b, a) for a, b in pairs]
    plans = [list(_batches(pairs, random)) for _ in range(_EPOCHS)]
    fit(student, lambda rows: student(*_padded([pairs[row] for row in rows])), plans, targets)
    return student


def predict(student: Student, pairs: Sequence[TokenPair]) -> Floats:
    """Return the student's score of each pair."""
    with torch.no_grad():
        return torch.cat([student(*_padded(each)) for each in chunked(pairs, 16)]).numpy()


def export(student: Student, example: TokenPair) -> bytes:
    """Return the student as an ONNX graph that scores one pair."""
    buffer, names = io.BytesIO(), ["first", "second"]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            student,
            _padded([example]),
            buffer,
            input_names=names,
            output_names=["score"],
            dynamic_axes={name: {1: f"{name}_tokens"} for name in names},
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()


def _positions(mask: Tensor) -> Tensor:
    return (mask.cumsum(1) / mask.sum(1, keepdim=True))[..., None]


def _batches(pairs: Sequence[TokenPair], random: np.random.Generator) -> Iterator[Ints]:
    """Yield the rows of batches in a random order. Pairs of like length go together."""
    batches: list[list[int]] = []
    for pool in chunked(random.permutation(len(pairs)), _BATCH_SIZE * _BATCHES_SORTED_TOGETHER):
        by_length = sorted(pool, key=lambda row: (len(pairs[row][0]) // 3, len(pairs[row][1])))
        batches += chunked(by_length, _BATCH_SIZE)
    return (np.array(batches[number]) for number in random.permutation(len(batches)))


def _padded(pairs: Sequence[TokenPair]) -> tuple[Tensor, ...]:
    sides = ([torch.tensor(each) for each in side] for side in zip(*pairs, strict=True))
    return tuple(nn.utils.rnn.pad_sequence(side, batch_first=True).float() for side in sides)

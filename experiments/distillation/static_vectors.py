"""Distils static token vectors, whose sum over a text points where MiniLM's vector does."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from experiments.distillation.pairs import ENCODER, token_vectors
from sts.arrays import Floats, Ints, State
from sts.encoders.onnx_network import OnnxNetwork
from sts.encoders.static import HASHED_TOKENS, WordPieces
from sts.parallel.executor import chunked

log = logging.getLogger("sts.experiments")

_WIDTH = 256
_EPOCHS = 6
_BATCH_SIZE = 256
_LEARNING_RATE, _WEIGHTS_LEARNING_RATE = 2e-3, 2e-2
# As in smooth inverse frequency (Arora et al. 2017), which gives the first weights.
_SMOOTHING = 3e-3
_LEVELS = 63


def distil_vectors(texts: Sequence[str]) -> State:
    """Return the arrays of a static encoder that has learned from MiniLM's vectors of the texts."""
    tokeniser = ENCODER.choice().files.path("tokenizer.json").read_bytes()
    vocabulary = WordPieces(tokeniser.decode())
    tokens = vocabulary.encode(texts)
    means = np.array([each.mean(axis=0, dtype=np.float32) for each in token_vectors(texts)])
    targets, alone = _unit(np.hsplit(means, 2)[0]), _unit(_tokens_alone(vocabulary))
    axes = np.linalg.eigh(targets.T @ targets / len(targets) + alone.T @ alone / len(alone))[1]
    axes = axes[:, -_WIDTH:]
    hashed = np.random.default_rng(0).normal(size=(HASHED_TOKENS, _WIDTH))
    # Lone tokens share a direction that says only that they are alone.
    first = _unit(np.vstack([(alone - alone.mean(axis=0)) @ axes, hashed]))
    frequencies = np.bincount(tokens.ids, minlength=len(first)) / len(tokens.ids)
    by_text = np.split(tokens.ids, tokens.starts[1:-1])
    vectors = _fit(first, _SMOOTHING / (_SMOOTHING + frequencies), by_text, _unit(targets @ axes))
    return {
        "tokeniser": np.frombuffer(tokeniser, np.uint8),
        "directions": np.rint(_LEVELS * vectors / np.abs(vectors).max(1)[:, None]).astype(np.int8),
        "weights": np.linalg.norm(vectors, axis=1).astype(np.float16),
    }


def _tokens_alone(vocabulary: WordPieces) -> Floats:
    """Return the encoder's vector for each token as a text by itself."""
    network = OnnxNetwork(ENCODER.choice().files, "onnx/model.onnx", ENCODER.onnx_precision)
    opening, closing = map(vocabulary.tokens.index, ("[CLS]", "[SEP]"))
    means = []
    for numbers in chunked(range(len(vocabulary.tokens)), _BATCH_SIZE):
        ids = np.array([[opening, number, closing] for number in numbers])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        means.append(np.asarray(network.run(feed).last).mean(axis=1))
    return np.vstack(means)


def _fit(directions: Floats, weights: Floats, texts: Sequence[Ints], targets: Floats) -> Floats:
    """Return the vectors after training. A token that no text holds keeps its first."""
    random = np.random.default_rng(0)
    table = torch.tensor(directions, dtype=torch.float32, requires_grad=True)
    scales = torch.tensor(np.log(weights)[:, None], dtype=torch.float32, requires_grad=True)
    rates = [_LEARNING_RATE, _WEIGHTS_LEARNING_RATE]
    groups = [{"params": [each]} for each in (table, scales)]
    optimiser = torch.optim.SparseAdam(groups)
    for epoch in range(_EPOCHS):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * (1 - epoch / _EPOCHS)
        losses = []
        for rows in chunked(random.permutation(len(texts)), _BATCH_SIZE):
            ids = np.concatenate([texts[row] for row in rows])
            used, positions = map(torch.tensor, np.unique(ids, return_inverse=True))
            vectors = functional.embedding(used, table, sparse=True)
            vectors = vectors * functional.embedding(used, scales, sparse=True).exp()
            starts = torch.tensor(np.cumsum([0, *(len(texts[row]) for row in rows[:-1])]))
            sums = functional.embedding_bag(positions, vectors, starts, mode="sum")
            loss = 1 - functional.cosine_similarity(sums, torch.tensor(targets[rows])).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        log.info("Epoch %d has a mean cosine of %.3f.", epoch + 1, 1 - np.mean(losses))
    return (table * scales.exp()).detach().numpy()


def _unit(vectors: Floats) -> Floats:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

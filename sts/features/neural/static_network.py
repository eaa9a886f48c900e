"""Runs the small network that scores a pair from the matches of its static token vectors.

Each token and its match give a hidden vector. A text's are pooled by a learned mean and by their
maximum, and a last layer reads both texts' in a way that ignores their order.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.encoders.static import StaticEncoder, Tokens
from sts.features.neural.static_alignment import TokenMatches
from sts.jit import kernel


class NetworkWeights(NamedTuple):
    """Holds the weights. A matrix has a row for each input, and a last one for the bias."""

    own: Floats  # What each token of the vocabulary adds to its hidden vector.
    partner: Floats  # What it adds as another's match.
    measures: Floats
    importance: Floats
    judge: Floats
    output: Floats


def token_inputs(encoder: StaticEncoder) -> Floats:
    """Return what the network knows of each token: its direction, and the log of its weight."""
    width = encoder.directions.shape[1]
    return np.column_stack([encoder.directions * width**0.5, np.log(encoder.weights)])


def load_network(encoder: StaticEncoder, arrays: Mapping[str, Floats]) -> NetworkWeights:
    """Return the stored network, with its first layer worked out for every token."""
    own, partner, *rest = (arrays[name].astype(np.float32) for name in NetworkWeights._fields)
    inputs = token_inputs(encoder)
    return NetworkWeights(inputs @ own, inputs @ partner, *rest)


def pair_scores(network: NetworkWeights, tokens: Tokens, matches: TokenMatches) -> Floats:
    """Return the score, from about 0 to 1, of each pair of texts."""
    pooled = np.empty((len(tokens.starts) - 1, 2 * len(network.importance)), np.float32)
    _pool(*network[:4], *tokens, matches.partner_ids, matches.measures, pooled)
    scores = matches.cosines.copy()
    _judge(*network[4:], pooled, scores)
    return scores


@kernel(fastmath=True)
def _pool(
    own: Floats,
    partner: Floats,
    by_measure: Floats,
    importance: Floats,
    ids: Ints,
    starts: Ints,
    partner_ids: Ints,
    measures: Floats,
    pooled: Floats,
) -> None:
    width = len(importance)
    hidden = np.empty(width, np.float32)
    for text in range(len(pooled)):
        mean, largest, total = pooled[text, :width], pooled[text, width:], np.float32(0)
        mean[:], largest[:] = 0, 0
        for token in range(starts[text], starts[text + 1]):
            _layer(measures[token], by_measure, hidden)
            mine, theirs, logit = own[ids[token]], partner[partner_ids[token]], np.float32(0)
            for unit in range(width):
                hidden[unit] = max(hidden[unit] + mine[unit] + theirs[unit], np.float32(0))
                logit += hidden[unit] * importance[unit]
            weight = np.float32(1e-4 + 1 / (1 + np.exp(np.minimum(-logit, 50))))
            total += weight
            for unit in range(width):
                mean[unit] += weight * hidden[unit]
                largest[unit] = max(largest[unit], hidden[unit])
        for unit in range(width):
            mean[unit] /= total


@kernel(fastmath=True)
def _judge(judge: Floats, output: Floats, pooled: Floats, cosines: Floats) -> None:
    """Add to each cosine what the last layers make of its pair."""
    width = pooled.shape[1]
    both, hidden = np.empty(2 * width + 1, np.float32), np.empty(judge.shape[1], np.float32)
    for pair in range(len(cosines)):
        first, second = pooled[2 * pair], pooled[2 * pair + 1]
        for unit in range(width):
            both[unit] = first[unit] + second[unit]
            both[width + unit] = abs(first[unit] - second[unit])
        both[-1] = cosines[pair]
        _layer(both, judge, hidden)
        change = output[-1, 0]
        for unit in range(len(hidden)):
            change += max(hidden[unit], np.float32(0)) * output[unit, 0]
        cosines[pair] += change


@kernel(fastmath=True)
def _layer(inputs: Floats, weights: Floats, outputs: Floats) -> None:
    for unit in range(len(outputs)):
        outputs[unit] = weights[-1, unit]
    for row in range(len(inputs)):
        value, own = inputs[row], weights[row]
        for unit in range(len(outputs)):
            outputs[unit] += value * own[unit]

"""Asks a tuned cross-encoder whether each of two English texts says all that the other says."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Mask
from sts.data.pairs import Pair
from sts.encoders.adapter import read_adapter
from sts.encoders.files import ModelFiles
from sts.encoders.published import NLI_DEBERTA, shipped_file
from sts.encoders.transformer import ModelChoice
from sts.encoders.tuned_encoder import TunedEncoder
from sts.text.frozen.normalise import normalise
from sts.text.frozen.respelling import respell

ADAPTER = "verdict@1.npz"
LEAST_SUPPORT = 0.55
# Whoever changes just a word or two of a text mostly means something by it, yet the network is
# inclined to accept such a pair.
LEAST_SUPPORT_FOR_A_SMALL_EDIT = 0.85


class Question(NamedTuple):
    """Holds two texts, and the support that the network must find for them."""

    pair: Pair
    least_support: float = LEAST_SUPPORT


def entail_each_other(questions: Sequence[Question]) -> Mask:
    """Tell for each pair whether the network finds enough support in both orders."""
    pairs, least = [each.pair for each in questions], np.array([each[1] for each in questions])
    holds = support(pairs) >= least
    # A pair that fails in one order need not be read in the other.
    holds[holds] = support([(b, a) for a, b in compress(pairs, holds)]) >= least[holds]
    return holds


def support(pairs: Sequence[Pair]) -> Floats:
    """Return the network's belief, from about 0 to 1, for each pair in the order given."""
    if not pairs:
        return np.empty(0)  # The network is not downloaded before a pair needs it.
    return _network().scores([(normalise(a), normalise(b)) for a, b in map(respell, pairs)])


@cache
def _network() -> TunedEncoder:
    adapter = read_adapter(shipped_file(ADAPTER))
    choice = ModelChoice(ModelFiles(NLI_DEBERTA), onnx_precision="int8", adapter=adapter)
    return TunedEncoder(choice, "cross")

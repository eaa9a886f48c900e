"""Times `fast` and `balanced` beside all-MiniLM-L6-v2, on the pairs of 2016 and 2017."""

from dataclasses import replace

import numpy as np

from experiments.bench.comparison import Comparison
from experiments.bench.ready_model import MINILM, beside, sentence_transformer, unseen_sets
from sts.features.neural.embedding import Embedding
from sts.runner.finishing import TEST

# The mean, as our normalising of quotes and dashes moves a few cosines.
MOST_MEAN_DIFFERENCE = 1e-3


def compare() -> list[Comparison]:
    peer, sets = sentence_transformer(MINILM, "MiniLM"), unseen_sets(TEST)
    fast, balanced = (beside(name, peer, sets) for name in ("fast", "balanced"))
    pairs = [pair for each in sets for pair in each.pairs]
    difference = np.abs(Embedding().transform(pairs)[:, 0] - peer.cosines(pairs)).mean()
    agreement = f"{fast.agreement}; cosines {difference:.0e} apart on average"
    agrees = bool(fast.agrees and difference <= MOST_MEAN_DIFFERENCE)
    return [replace(fast, agreement=agreement, agrees=agrees), balanced]

"""Times `fast` and `balanced` beside the cosine of sentence-transformers' all-MiniLM-L6-v2.

All use all cores, with their models loaded, on the pairs of 2016 and 2017 that ours were not
trained on. The peer runs with its defaults, and like us encodes each distinct text once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

import sts
from experiments.bench.comparison import Comparison, Timed, in_new_process, in_turns, timed
from experiments.ready_models import TEST, TRAIN
from sts.arrays import Floats
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.data.pairs import Pair
from sts.evaluation.correlation import pearson
from sts.features.neural.embedding import Embedding

PEER = "sentence-transformers/all-MiniLM-L6-v2"
WARM_UP = [("The cat sleeps.", "A cat is asleep on 2 mats.")]
# The mean, as our normalising of quotes and dashes moves a few cosines.
MOST_MEAN_DIFFERENCE = 1e-3


def compare() -> list[Comparison]:
    return [_compare(name) for name in ("fast", "balanced")]


def _compare(name: str) -> Comparison:
    from sentence_transformers import SentenceTransformer

    seen = {pair_key(pair) for each in load_sets(TRAIN) for pair in each.pairs}
    sets = [
        each.select(np.array([pair_key(pair) not in seen for pair in each.pairs])).scored()
        for each in load_sets(TEST)
    ]
    pairs = [pair for each in sets for pair in each.pairs]
    encoder = SentenceTransformer(PEER, device="cpu")
    _cosines(encoder, WARM_UP)
    # A new process for each round, in which no word or text has been met.
    ours, peer = in_turns(
        lambda: in_new_process(_ours, name, pairs), lambda: timed(lambda: _cosines(encoder, pairs))
    )

    def mean_r(scores: Floats) -> float:
        sizes = [len(each) for each in sets]
        parts = np.split(scores, np.cumsum(sizes)[:-1])
        each_r = [pearson(each.gold, part) for each, part in zip(sets, parts, strict=True)]
        return float(np.average(each_r, weights=sizes))

    own_r, peer_r = mean_r(ours.result), mean_r(peer.result)
    difference = np.abs(Embedding().transform(pairs)[:, 0] - peer.result).mean()
    return Comparison(
        work=f"The {name} model, {len(pairs):,} unseen pairs",
        peer="sentence-transformers, MiniLM",
        seconds=ours.seconds,
        peer_seconds=peer.seconds,
        agreement=f"r {own_r:.3f} against {peer_r:.3f}; cosines {difference:.0e} apart on average",
        agrees=bool(own_r > peer_r and difference <= MOST_MEAN_DIFFERENCE),
    )


def _ours(name: str, pairs: Sequence[Pair]) -> Timed[Floats]:
    model = sts.load(name)
    model.predict(WARM_UP)
    return timed(lambda: model.predict(pairs))


def _cosines(encoder: Any, pairs: Sequence[Pair]) -> Floats:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder.encode(texts, normalize_embeddings=True), strict=True))
    return np.array([vectors[first] @ vectors[second] for first, second in pairs])

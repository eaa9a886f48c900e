"""Times a ready model beside an encoder's cosine, on pairs that neither has met.

Both use all cores, with their models loaded, and encode each distinct text once. Each round of ours
is a new process, in which no word or text is cached. The peer runs with its defaults.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import sts
from experiments.bench.comparison import Comparison, Timed, in_new_process, in_turns, timed
from sts.arrays import Floats
from sts.data.loading import load_sets
from sts.data.overlap import pair_key
from sts.data.pairs import Pair, PairSet
from sts.evaluation.correlation import pearson
from sts.runner.finishing import TRAIN
from sts.text.language import is_other_language

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_WARM_UP = [("The cat sleeps.", "A cat is asleep on 2 mats.")]
# The first text that may not be English loads a language identifier, which takes half a second.
_NOT_ENGLISH = "Der Zug nach Hamburg hat leider wieder Verspätung."


class Peer(NamedTuple):
    """Holds a title, and a function that gives each text a vector of length 1."""

    title: str
    encode: Callable[[list[str]], Floats]

    def cosines(self, pairs: Sequence[Pair]) -> Floats:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        vectors = dict(zip(texts, self.encode(texts), strict=True))
        return np.array([vectors[first] @ vectors[second] for first, second in pairs])


def sentence_transformer(name: str, title: str) -> Peer:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    return Peer(
        f"sentence-transformers, {title}", lambda t: model.encode(t, normalize_embeddings=True)
    )


def unseen_sets(names: Sequence[str]) -> list[PairSet]:
    """Return the scored pairs of these sets that the English models were not trained on."""
    seen = {pair_key(pair) for each in load_sets(TRAIN) for pair in each.pairs}
    return [
        each.select(np.array([pair_key(pair) not in seen for pair in each.pairs])).scored()
        for each in load_sets(names)
    ]


def beside(name: str, peer: Peer, sets: Sequence[PairSet]) -> Comparison:
    """Time a model and a peer. They agree if our mean r is the higher."""
    pairs = [pair for each in sets for pair in each.pairs]
    peer.cosines(_WARM_UP)
    ours, theirs = in_turns(
        lambda: in_new_process(timed_scoring, name, pairs),
        lambda: timed(lambda: peer.cosines(pairs)),
    )
    own_r, peer_r = (_mean_r(sets, each.result) for each in (ours, theirs))
    return Comparison(
        work=f"The {name} model, {len(pairs):,} unseen pairs",
        peer=peer.title,
        seconds=ours.seconds,
        peer_seconds=theirs.seconds,
        agreement=f"r {own_r:.3f} against {peer_r:.3f}",
        agrees=own_r > peer_r,
    )


def timed_scoring(name: str, pairs: Sequence[Pair]) -> Timed[Floats]:
    model = sts.load(name)
    model.predict(_WARM_UP)
    is_other_language(_NOT_ENGLISH)
    return timed(lambda: model.predict(pairs))


def _mean_r(sets: Sequence[PairSet], scores: Floats) -> float:
    sizes = [len(each) for each in sets]
    parts = np.split(scores, np.cumsum(sizes)[:-1])
    each_r = [pearson(each.gold, part) for each, part in zip(sets, parts, strict=True)]
    return float(np.average(each_r, weights=sizes))

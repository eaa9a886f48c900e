"""Times `multilingual` beside its encoder's cosine, on the other languages of 2017."""

from experiments.bench.comparison import Comparison
from experiments.bench.ready_model import beside, sentence_transformer, unseen_sets
from sts.encoders.published import MULTILINGUAL_MINILM


def compare() -> list[Comparison]:
    peer = sentence_transformer(MULTILINGUAL_MINILM, "multilingual MiniLM")
    return [beside("multilingual", peer, unseen_sets(["sts2017-multi"]))]

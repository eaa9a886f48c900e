"""Times `instant` beside WordLlama, which also has static vectors, on SemEval's and other pairs."""

from pathlib import Path

from experiments.bench.comparison import Comparison
from experiments.bench.ready_model import Peer, beside, unseen_sets
from sts.runner.finishing import TEST

# The pairs of 2016 and 2017 alone would be over before the clock could tell much.
SETS = (*TEST, "pit-graded", "bws")


def compare() -> list[Comparison]:
    return [beside("instant", _word_llama(), unseen_sets(SETS))]


def _word_llama() -> Peer:
    import wordllama

    # Its wheel holds the vectors and the tokeniser, but it would look for the second elsewhere.
    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    return Peer("WordLlama", lambda texts: model.embed(texts, norm=True))

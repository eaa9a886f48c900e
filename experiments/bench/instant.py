"""Times `instant` beside all-MiniLM-L6-v2 and WordLlama, on SemEval's and other pairs."""

from pathlib import Path

from experiments.bench.comparison import Comparison
from experiments.bench.ready_model import MINILM, Peer, beside, sentence_transformer, unseen_sets
from experiments.ready_models import TEST

# The pairs of 2016 and 2017 alone would be over before the clock could tell much.
SETS = (*TEST, "pit-graded", "bws")
# It trails MiniLM by 0.05 on these. More than this would mean that it is broken.
MOST_SHORTFALL = 0.07


def compare() -> list[Comparison]:
    sets = unseen_sets(SETS)
    minilm = beside("instant", sentence_transformer(MINILM, "MiniLM"), sets, MOST_SHORTFALL)
    return [minilm, beside("instant", _word_llama(), sets)]


def _word_llama() -> Peer:
    import wordllama

    # Its wheel holds the vectors and the tokeniser, but it would look for the second elsewhere.
    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    return Peer("WordLlama", lambda texts: model.embed(texts, norm=True))

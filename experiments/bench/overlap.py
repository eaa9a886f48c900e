"""ROUGE beside rouge-score, and METEOR beside NLTK's, on one core.

We time the feature groups, from raw text and with empty caches. They do more than the peers: ROUGE
also gives ROUGE-W and -SU4, and METEOR searches for the fewest chunks and scores both directions.
NLTK gets its words ready split, and keeps the synsets that it has read.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TypeAlias

import numpy as np
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer

from experiments.bench.cold import timed_cold, unrepeated_pairs
from experiments.bench.comparison import Comparison, in_turns, timed
from experiments.nltk_wordnet import nltk_wordnet
from sts.data.pairs import Pair
from sts.features.meteor import Meteor
from sts.features.options import terms
from sts.features.rouge import Rouge
from sts.support.arrays import Floats
from sts.text.sentence import Sentence, analyse
from sts.text.words import stem

TARGET = 5
ROUNDS = 7
ROUNDING = 1e-12
LEAST_CORRELATION = 0.95

_Words: TypeAlias = Sequence[tuple[Sequence[str], Sequence[str]]]


def compare() -> list[Comparison]:
    pairs = unrepeated_pairs()
    return [rouge(pairs, stemmed=False), rouge(pairs, stemmed=True), meteor(pairs)]


def rouge(pairs: Sequence[Pair], stemmed: bool) -> Comparison:
    def loop(**settings: object) -> Floats:
        scorer = RougeScorer(["rouge1", "rouge2"], **settings)
        return np.array(
            [[each.fmeasure for each in scorer.score(*pair).values()] for pair in pairs]
        )

    group = Rouge(stem=stemmed)
    group.transform(pairs)  # Compiles or loads the kernels.
    ours, peer = in_turns(
        lambda: timed_cold(lambda: group.transform(pairs)[:, :2]),
        lambda: timed(lambda: loop(use_stemmer=stemmed)),
        ROUNDS,
    )
    # rouge-score splits numbers and contractions otherwise, and has an older stemmer.
    our_words = SimpleNamespace(tokenize=lambda text: terms(Sentence(text), stemmed, True))
    difference = np.abs(ours.result - loop(tokenizer=our_words)).max()
    correlation = np.corrcoef(ours.result.ravel(), peer.result.ravel())[0, 1]
    return Comparison(
        work=f"ROUGE-1 and -2, {'stemmed' if stemmed else 'unstemmed'}, {len(pairs):,} pairs",
        peer="rouge-score",
        seconds=ours.seconds,
        peer_seconds=peer.seconds,
        target=TARGET,
        agreement=f"within {difference:.0e} on the same words; r = {correlation:.3f} on its own",
        agrees=bool(difference <= ROUNDING and correlation >= LEAST_CORRELATION),
    )


def meteor(pairs: Sequence[Pair]) -> Comparison:
    words = [(first.words, second.words) for first, second in analyse(pairs)]
    wordnet = nltk_wordnet()
    group = Meteor(["exact", "stem", "synonym"], "original")
    group.transform(pairs)

    def loop(words: _Words) -> Floats:
        return np.array([single_meteor_score(*pair, wordnet=wordnet) for pair in words])

    backward = loop([(second, first) for first, second in words])
    ours, peer = in_turns(
        lambda: timed_cold(lambda: group.transform(pairs)[:, 0]),
        lambda: timed(lambda: loop(words)),
        ROUNDS,
    )
    correlation = np.corrcoef(ours.result, peer.result + backward)[0, 1]
    checked, difference = _meteor_without_choices(pairs, words)
    return Comparison(
        work=f"METEOR, {len(pairs):,} pairs",
        peer="NLTK",
        seconds=ours.seconds,
        peer_seconds=peer.seconds,
        target=TARGET,
        agreement=f"within {difference:.1g} on the {checked:,} pairs with one possible alignment "
        f"by word and stem; r = {correlation:.3f} on all",
        agrees=bool(difference <= ROUNDING and correlation >= LEAST_CORRELATION),
    )


def _meteor_without_choices(pairs: Sequence[Pair], words: _Words) -> tuple[int, float]:
    """The number of pairs that must score the same, and their greatest difference.

    NLTK aligns greedily and looks up the synonyms of stems, not of words. So these are the pairs
    in which no text repeats a stem, scored with our stemmer and without synonyms.
    """
    chosen = [
        position
        for position, pair in enumerate(words)
        if all(len(set(map(stem, text))) == len(text) for text in pair)
    ]
    plain = {
        "stemmer": SimpleNamespace(stem=stem),
        "wordnet": SimpleNamespace(synsets=lambda _: ()),
    }
    expected = [
        np.mean([single_meteor_score(*pair, **plain) for pair in (words[i], words[i][::-1])])
        for i in chosen
    ]
    scores = Meteor(["exact", "stem"], "original").transform([pairs[i] for i in chosen])[:, 0]
    return len(chosen), np.abs(scores - expected).max()

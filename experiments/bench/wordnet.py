"""Times the Lin, Jiang-Conrath and Resnik measures beside loops over NLTK's WordNet.

Both sides start from the same parsed sentences and loaded resources, use one core, and begin with
empty caches of words. The peer remembers each word's senses and each two words' scores, skips the
senses that cannot score, and keeps the synsets that it has read.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from experiments.bench.cold import timed_cold, unrepeated_pairs
from experiments.bench.comparison import Comparison, in_turns, timed
from experiments.nltk_wordnet import nltk_information_content, nltk_wordnet
from sts.arrays import Floats
from sts.corpora.index import load_term_index
from sts.features.knowledge.word_match import content_tokens
from sts.features.knowledge.wordnet import LinJiangConrath, Resnik
from sts.text.frozen.words import stem
from sts.text.sentence import Sentence, SentencePair, analyse

PAIRS = 500
IC_CORPUS = "bnc"
IDF_CORPUS = "wikipedia"
ROUNDING = 1e-6


def compare() -> list[Comparison]:
    pairs = unrepeated_pairs()
    sample = np.random.default_rng(0).permutation(len(pairs))[:PAIRS]
    return [measure(analyse([pairs[position] for position in sample], parse=True))]


def measure(pairs: Sequence[SentencePair]) -> Comparison:
    groups = LinJiangConrath(IC_CORPUS, IDF_CORPUS), Resnik(IC_CORPUS, IDF_CORPUS)

    def compute() -> Floats:
        return np.hstack([group.compute(pairs) for group in groups])

    for group in groups:
        group.prepare()
    compute()  # Compiles or loads the kernels.
    _loops(pairs)  # Reads the synsets.
    ours, peer = in_turns(lambda: timed_cold(compute), lambda: timed(lambda: _loops(pairs)))
    differences = np.abs(ours.result - peer.result).max(axis=1)
    # NLTK finds infinite content in a sense that the corpus never shows, where we smooth it.
    comparable = np.array([_all_senses_counted(a) and _all_senses_counted(b) for a, b in pairs])
    difference = differences[comparable].max()
    return Comparison(
        work=f"Lin, Jiang-Conrath and Resnik, {len(pairs):,} pairs",
        peer="loops over NLTK's WordNet",
        seconds=ours.seconds,
        peer_seconds=peer.seconds,
        agreement=f"within {difference:.0e} on the {comparable.sum()} pairs with a count for "
        f"every sense, and {differences.max():.2f} on the rest",
        agrees=bool(difference <= ROUNDING),
    )


def _loops(pairs: Sequence[SentencePair]) -> Floats:
    wordnet, counts = nltk_wordnet(), nltk_information_content(IC_CORPUS)
    index = load_term_index(IDF_CORPUS)
    senses = cache(wordnet.synsets)

    @cache
    def word_scores(first: str, second: str) -> tuple[float, ...]:
        if first == second:
            return 1.0, 1.0, 1.0
        lin = jiang_conrath = resnik = 0.0
        for a, b in product(senses(first), senses(second)):
            if a.pos() == b.pos() and a.pos() in counts:
                lin = max(lin, a.lin_similarity(b, counts))
                jiang_conrath = max(jiang_conrath, a.jcn_similarity(b, counts))
                resnik = max(resnik, a.res_similarity(b, counts) / math.log(counts[a.pos()][0]))
            elif a == b:
                return 1.0, 1.0, 1.0
        return min(lin, 1.0), min(jiang_conrath, 1.0), min(resnik, 1.0)

    def sentence_scores(first: Sentence, second: Sentence) -> Floats:
        mine, theirs = _lemmas(first), _lemmas(second)
        scores = np.array([[word_scores(*sorted((a, b))) for b in theirs] for a in mine])
        forward = np.average(scores.max(axis=1), axis=0, weights=index.idf(map(stem, mine)))
        backward = np.average(scores.max(axis=0), axis=0, weights=index.idf(map(stem, theirs)))
        return (forward + backward) / 2

    return np.array([sentence_scores(*pair) for pair in pairs])


def _lemmas(sentence: Sentence) -> list[str]:
    return [lemma for lemma, _ in {(token.lemma, token.pos) for token in content_tokens(sentence)}]


def _all_senses_counted(sentence: Sentence) -> bool:
    counts = nltk_information_content(IC_CORPUS)
    senses = [sense for lemma in _lemmas(sentence) for sense in nltk_wordnet().synsets(lemma)]
    return all(counts[sense.pos()].get(sense.offset()) for sense in senses if sense.pos() in counts)

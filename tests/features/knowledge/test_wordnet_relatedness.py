import random
import re
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from sts.features.knowledge.gloss_vector import gloss_cosines
from sts.features.knowledge.hirst_st_onge import DIRECTIONS, HirstStOnge
from sts.features.knowledge.lesk import gloss_overlaps, phrase_overlaps
from sts.features.knowledge.words import word_similarities
from sts.lexicons.wordnet.database import load_wordnet
from sts.lexicons.wordnet.glosses import load_gloss_texts
from sts.text.frozen.words import STOP_WORDS, split_words, stem

HYPERNYM, HYPONYM = ("hypernym", "instance_hypernym"), ("hyponym", "instance_hyponym")


def first_senses(*words):
    return np.array([load_wordnet().synsets(word)[0] for word in words])


def plain_overlap(first, second):
    """Of lists of (stem, is content), with None between glosses."""
    first, second, score = list(first), list(second), 0
    for n in range(min(len(first), len(second), 30), 0, -1):
        for j, i in product(range(len(second) - n + 1), range(len(first) - n + 1)):
            phrase = first[i : i + n]
            if phrase == second[j : j + n] and all(phrase) and phrase[0][1] and phrase[-1][1]:
                first[i : i + n] = second[j : j + n] = [None] * n
                score += n * n
    return score


def compiled_overlap(first, second):
    starts = np.array([0, len(first) + 1, len(first) + len(second) + 2], np.int32)
    tokens = np.array([*first, 0, *second, 0], np.int32)
    starts.flags.writeable = tokens.flags.writeable = False  # Spares a second compilation.
    return phrase_overlaps(np.array([0]), np.array([1]), starts, tokens, 10)[0, 0]


def test_overlaps_score_their_squared_length():
    paper, specially, prepared, drafting, transfer, that, is_, for_ = 1, 2, 3, 4, 5, -6, -7, -8
    first = [paper, that, is_, specially, prepared, for_, drafting]
    second = [transfer, specially, prepared, paper, for_]
    assert compiled_overlap(first, second) == 2**2 + 1
    assert compiled_overlap([that, paper, for_, drafting], [that, paper, for_, drafting]) == 3**2


def test_overlaps_equal_brute_force():
    generator = random.Random(0)
    for _ in range(300):
        texts = [generator.choices([-4, 0, 1, 1, 2, 2, 3], k=generator.randrange(14)) for _ in "ab"]
        plain = [[(token, token > 0) if token else None for token in text] for text in texts]
        assert compiled_overlap(*texts) == plain_overlap(*plain)


def gloss(synset):
    words = split_words(load_wordnet().definition(synset))
    return [(stem(word), word not in STOP_WORDS) for word in words]


@pytest.mark.real
def test_lesk_compares_the_glosses_of_relatives():
    def texts(synset):
        related = [load_wordnet().related(synset, *names) for names in (HYPERNYM, HYPONYM)]
        return [[t for s in group for t in [*gloss(s), None]] for group in ([synset], *related)]

    def expected(first, second):
        a, b = texts(first), texts(second)
        return sum(plain_overlap(a[i], b[j]) for i, j in [(0, 0), (1, 1), (2, 2), (1, 0), (0, 1)])

    rows, columns = first_senses("violin", "pencil", "sip"), first_senses("guitar", "crayon")
    overlaps = gloss_overlaps(rows, columns)
    assert overlaps.tolist() == [[expected(row, column) for column in columns] for row in rows]
    assert overlaps[0, 0] > overlaps[0, 1]


@pytest.mark.real
def test_gloss_vectors_sum_their_words_contexts():
    wordnet, texts = load_wordnet(), load_gloss_texts()
    starts, tokens = texts.starts.tolist(), texts.tokens.tolist()
    glosses = [
        [token for token in tokens[start:stop] if token > 0]
        for start, stop in zip(starts[0::3], starts[1::3], strict=False)
    ]
    frequencies = Counter(token for words in glosses for token in set(words))
    kept = {token for token, frequency in frequencies.items() if 5 <= frequency <= 1000}

    def vector(synset):
        others = ("holonym", "meronym", "also_see", "attribute", "similar_to", "pertainym")
        extended = [synset, *wordnet.related(synset, *HYPERNYM, *HYPONYM, *others)]
        counts = Counter(token for s in extended for token in glosses[s] if token in kept)
        contexts = {word: np.zeros(texts.stem_count) for word in counts}
        for words in glosses:
            for word in counts.keys() & words:
                contexts[word][list(kept.intersection(words) - {word})] += 1
        total = sum(counts[word] * row / np.linalg.norm(row) for word, row in contexts.items())
        return total / np.linalg.norm(total)

    synsets = first_senses("violin", "guitar", "sneeze")
    vectors = np.array([vector(synset) for synset in synsets])
    assert gloss_cosines(synsets, synsets) == pytest.approx(vectors @ vectors.T, abs=1e-5)


def plain_chain_weights(source):
    """Walks every path of up to five links that has an allowed shape."""
    weights, frontier = {source: 16}, {(source, "")}
    for _ in range(5):
        frontier = {
            (neighbour, path + way)
            for synset, path in frontier
            for way, relations in DIRECTIONS.items()
            if re.fullmatch("U*H*D*|D+H*", path + way)
            for neighbour in load_wordnet().related(synset, *relations)
        }
        for synset, path in frontier:
            weight = 16 if path == "H" else 8 - len(path) - (len(list(groupby(path))) - 1)
            weights[synset] = max(weight, weights.get(synset, 0))
    return weights


@pytest.mark.real
def test_chain_weights_equal_brute_force():
    for source in first_senses("violin", "tepid", "snore").tolist():
        outward = plain_chain_weights(source)
        targets = [*random.Random(0).sample(sorted(outward), 6), *first_senses("axolotl").tolist()]
        expected = [
            max(outward.get(target, 0), plain_chain_weights(target).get(source, 0))
            for target in targets
        ]
        scores = HirstStOnge().relate([(source,)], [(target,) for target in targets])
        assert (16 * scores).tolist() == [expected]


@pytest.mark.real
@pytest.mark.parametrize(
    ("first", "second", "weight"),
    [
        ("sofa", "couch", 16),
        ("hot", "cold", 16),
        ("school", "private school", 16),
        ("dog", "poodle", 7),
        ("violin", "cello", 5),
        ("violin", "zxqv", 0),
    ],
)
def test_hirst_st_onge_relations(first, second, weight):
    assert word_similarities([(first, "")], [(second, "")], "hirst_st_onge") == weight / 16


@pytest.mark.real
@pytest.mark.parametrize("measure", ["lesk", "gloss_vector"])
def test_gloss_measures_rank_words_and_skip_unknown_ones(measure):
    others = [(word, "") for word in ("zxqv", "sneeze", "cello", "fiddle")]
    unknown, violin = word_similarities([("blorft", ""), ("violin", "")], others, measure)
    assert not unknown.any()
    assert 0 == violin[0] <= violin[1] < violin[2] < violin[3] == 1

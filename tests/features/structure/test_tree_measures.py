import math
import random
from itertools import combinations, product

import numpy as np
import pytest

from sts.features.numbering import number_pair
from sts.features.structure.distributed_trees import distributed_tree, relation_centred_forest
from sts.features.structure.generalisation import generalisation_score
from sts.features.structure.partial_trees import (
    PartialTreeKernel,
    partial_tree_kernel,
    word_centred_forest,
)
from sts.features.structure.trees import Forest
from sts.text.parsing import Token
from sts.text.sentence import Sentence


def parse(text):
    """From `lemma/POS/relation/head` for each token."""
    fields = [token.split("/") for token in text.split()]
    return [
        Token(word, word, pos, pos, dep, int(head), "", False) for word, pos, dep, head in fields
    ]


def bracketed(forest, parent=-1):
    nodes = [node for node, other in enumerate(forest.parents) if other == parent]
    inside = " ".join(forest.labels[node] + bracketed(forest, node) for node in nodes)
    return f"({inside})" if nodes else ""


def random_forest(generator, size, labels="ab"):
    parents, path = [], [-1]
    for node in range(size):
        del path[generator.randint(max(1, len(path) - 2), len(path)) :]
        parents.append(path[-1])
        path.append(node)
    return Forest(generator.choices(labels, k=size), parents)


def children(forest, node):
    return [child for child, parent in enumerate(forest.parents) if parent == node]


def sum_over_nodes(first, second, rooted):
    return sum(rooted(*pair) for pair in product(*(range(len(f.labels)) for f in (first, second))))


def compiled_kernel(first, second, decay, depth_decay):
    labels, other_labels = number_pair(first.labels, second.labels)
    trees = labels, np.array(first.parents), other_labels, np.array(second.parents)
    return partial_tree_kernel(*trees, float(decay), float(depth_decay))


def plain_partial_tree_kernel(first, second, decay, depth_decay):
    def rooted(node, other):
        if first.labels[node] != second.labels[other]:
            return 0
        ours, theirs, total = children(first, node), children(second, other), decay**2
        for length in range(1, len(ours) + 1):
            for a, b in product(*(combinations(range(len(c)), length) for c in (ours, theirs))):
                below = math.prod(rooted(ours[i], theirs[j]) for i, j in zip(a, b, strict=True))
                total += decay ** (a[-1] - a[0] + b[-1] - b[0]) * below
        return depth_decay * total

    return sum_over_nodes(first, second, rooted)


def subset_tree_kernel(first, second, decay):
    def production(forest, node):
        return [forest.labels[member] for member in (node, *children(forest, node))]

    def rooted(node, other):
        if not children(first, node) or production(first, node) != production(second, other):
            return 0
        pairs = zip(children(first, node), children(second, other), strict=True)
        return decay * math.prod(1 + rooted(*pair) for pair in pairs)

    return sum_over_nodes(first, second, rooted)


TWO_ROOTS = parse("cat/NOUN/nsubj/1 eat/VERB/ROOT/1 -/PUNCT/dep/1 fish/NOUN/dobj/2 go/VERB/ROOT/4")


def test_forests_skip_punctuation_and_keep_every_root():
    assert bracketed(relation_centred_forest(TWO_ROOTS)) == (
        "(ROOT(nsubj(NOUN(=cat)) VERB(=eat) dobj(NOUN(=fish))) ROOT(VERB(=go)))"
    )
    assert bracketed(word_centred_forest(TWO_ROOTS)) == (
        "(=eat(ROOT VERB =cat(nsubj NOUN) =fish(dobj NOUN)) =go(ROOT VERB))"
    )
    assert bracketed(word_centred_forest(parse("?/PUNCT/ROOT/0"))) == "(=?(ROOT PUNCT))"


def test_two_equal_leaves_give_mu_lambda_squared():
    leaf = Forest(["a"], [-1])
    assert compiled_kernel(leaf, leaf, 0.4, 0.4) == pytest.approx(0.064)


@pytest.mark.parametrize("decays", [(0.4, 0.4), (0.9, 0.6), (1, 1)])
def test_partial_tree_kernel_against_brute_force(decays):
    generator = random.Random(0)
    for _ in range(50):
        forests = [random_forest(generator, generator.randint(1, 12)) for _ in range(2)]
        expected = plain_partial_tree_kernel(*forests, *decays)
        assert compiled_kernel(*forests, *decays) == pytest.approx(expected)


@pytest.mark.parametrize(("dimension", "tolerance"), [(4096, 0.08), (65_536, 0.02)])
def test_distributed_trees_approximate_the_subset_tree_kernel(dimension, tolerance):
    generator, cosines = random.Random(0), []
    for _ in range(30):
        first = random_forest(generator, 15, "abc")
        labels = [generator.choice([label, label, label, "a"]) for label in first.labels]
        for second in (first, Forest(labels, first.parents), random_forest(generator, 15, "abc")):
            scale = math.sqrt(math.prod(subset_tree_kernel(f, f, 0.4) for f in (first, second)))
            estimate = distributed_tree(first, dimension, 0.4) @ distributed_tree(
                second, dimension, 0.4
            )
            cosines.append(subset_tree_kernel(first, second, 0.4) / scale)
            assert estimate / scale == pytest.approx(cosines[-1], abs=tolerance)
    assert np.histogram(cosines, bins=4)[0].all()


def test_distributed_trees_tell_order_and_nesting_apart():
    shapes = [("abc", [-1, 0, 0]), ("acb", [-1, 0, 0]), ("bac", [-1, 0, 0]), ("abc", [-1, 0, 1])]
    vectors = np.array([distributed_tree(Forest(list(a), b), 4096, 1) for a, b in shapes])
    np.testing.assert_allclose(vectors @ vectors.T, np.diag([1, 1, 1, 3]), atol=0.15)


CAT_EATS_FISH = "cat/NOUN/nsubj/1 eat/VERB/ROOT/1 fish/NOUN/dobj/1"


@pytest.mark.parametrize(
    ("other", "common", "weight"),
    [
        (CAT_EATS_FISH, 3, 3),
        ("dog/NOUN/nsubj/1 eat/VERB/ROOT/1 fish/NOUN/dobj/1", 0.2 + 2, 3),
        ("cat/NOUN/nsubj/1 eat/VERB/ROOT/1 fish/ADJ/dobj/1", 2 + 0.8, 3),
        # Children keep their order, so one noun stays under the verb and the other is detached.
        ("fish/NOUN/nsubj/1 eat/VERB/ROOT/1 cat/NOUN/dobj/1", 2 + 0.5, 3),
        ("the/DET/det/1 cat/NOUN/ROOT/1", 0.5, 1.2),
        ("slowly/ADV/ROOT/0", 0, 1),
    ],
)
def test_generalisation_on_worked_examples(other, common, weight):
    score = generalisation_score(parse(CAT_EATS_FISH), parse(other))
    assert score == pytest.approx(2 * common / (3 + weight))


@pytest.mark.parametrize(
    "head", [lambda place: 0, lambda place: max(place - 1, 0)], ids=["wide", "deep"]
)
def test_huge_trees_neither_recurse_nor_overflow(head):
    tokens = parse(" ".join(f"rain/NOUN/conj/{head(place)}" for place in range(1500)))
    sentence = Sentence("rain")
    sentence.tokens = tokens
    assert PartialTreeKernel(1, 1).similarity(sentence, sentence) == pytest.approx([1])
    vector = distributed_tree(relation_centred_forest(tokens), 256, 1)
    assert 0 < vector @ vector < np.inf
    assert generalisation_score(tokens, tokens) == pytest.approx(1)

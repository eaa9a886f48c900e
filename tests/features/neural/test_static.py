"""The group on static vectors, and its compiled kernels."""

import numpy as np
import pytest

from sts.encoders.static import static_encoder
from sts.errors import ResourceError
from sts.features.neural.static import StaticVectors
from sts.features.neural.static_alignment import match_tokens
from tests.encoders.models import PAIRS, needs_torch

ENCODER = static_encoder(StaticVectors().vectors)


def columns(first, second):
    group = StaticVectors()
    values = group.transform([(first, second)])[0]
    return {
        name.removeprefix("static_"): v for name, v in zip(group.columns(), values, strict=True)
    }


def test_a_paraphrase_in_other_words_outscores_shared_words():
    sentence = "The physician purchased an automobile."
    same, other = (
        columns(sentence, t) for t in ("A doctor bought a car.", "The storm was an omen.")
    )
    assert same["same_tokens_high"] < other["same_tokens_high"]
    assert same["score"] > other["score"] + 0.3


def test_denials_numerals_and_order_have_columns():
    assert columns("It works.", "It doesn't work.")["negation"] == 1
    assert columns("It never works.", "It does not work.")["negation"] == 0
    assert columns("Buy 3 eggs.", "Buy 8 eggs.")["numbers_low"] > 0
    assert columns("Buy 3 eggs.", "Get 3 eggs.")["numbers_high"] == 0
    swapped = columns("cats chase dogs", "dogs chase cats")
    assert swapped["same_low"] == pytest.approx(1)
    assert swapped["in_order_high"] < 0.6


def test_tokens_that_the_vocabulary_lacks_do_not_look_alike():
    assert abs(columns("🍕", "🚗")["cosine"]) < 0.3
    assert columns("🍕 now", "now 🍕")["cosine"] == pytest.approx(1, abs=1e-5)


def test_the_kernel_agrees_with_plain_numpy():
    texts = [text for pair in PAIRS for text in pair]
    tokens = ENCODER.vocabulary.encode(texts)
    found, ids = match_tokens(ENCODER, tokens), np.split(tokens.ids, tokens.starts[1:-1])
    vectors = ENCODER.sentence_vectors(texts)
    assert found.cosines == pytest.approx(np.vecdot(vectors[0::2], vectors[1::2]), abs=1e-5)
    tables = (
        ENCODER.directions[own] @ ENCODER.directions[ids[n ^ 1]].T for n, own in enumerate(ids)
    )
    best = np.concatenate([table.max(axis=1) for table in tables])
    assert found.measures[:, 0] == pytest.approx(best, abs=0.02)  # The nearer place breaks a tie.


@needs_torch
def test_the_compiled_network_is_the_one_that_torch_trains():
    from experiments.distillation.static_student import StaticStudent
    from sts.features.neural.static_network import load_network, pair_scores

    student = StaticStudent(ENCODER, PAIRS).eval()
    compiled = pair_scores(load_network(ENCODER, student.arrays()), student.tokens, student.matches)
    assert compiled == pytest.approx(student(np.arange(len(PAIRS))).detach().numpy(), abs=1e-4)


def test_unknown_vectors_are_an_error():
    with pytest.raises(ResourceError, match=r"ships no static@99\.npz"):
        StaticVectors("static@99").prepare()

"""Seeded inputs, and the properties that every similarity must have on them."""

import random

import numpy as np

_PIECES = [
    *"the a cat cats sat sits on mat not big large sofa couch 3 4.5 ?! , . can't".split(),  # noqa: SIM905
    *["Поезд", "café", "cafe\u0301", "火车晚点", "مرحبا", "🙂", "İß", "\x00", "\ud800", "\u200b"],
]


def letter_pairs(count, longest, letters="abc", seed=0):
    """Short strings over few letters, so that repeats and ties are common."""
    generator = random.Random(seed)

    def draw():
        return "".join(generator.choices(letters, k=generator.randint(1, longest)))

    return [(draw(), draw()) for _ in range(count)]


def unicode_pairs(count, seed=0):
    generator = random.Random(seed)

    def draw():
        pieces = generator.choices(_PIECES, k=generator.randint(0, 12))
        pieces += [chr(generator.randrange(0x110000)) for _ in range(generator.randint(0, 1))]
        return " ".join(pieces)

    return [(draw(), draw()) for _ in range(count)]


def assert_is_a_similarity(group, count=60):
    pairs = unicode_pairs(count)
    values = group.transform(pairs)
    assert values.shape == (count, len(group.columns()))
    assert ((values >= 0) & (values <= 1)).all()
    np.testing.assert_allclose(group.transform([pair[::-1] for pair in pairs]), values, atol=1e-6)
    np.testing.assert_allclose(group.transform(pairs[::-7]), values[::-7], atol=1e-6)
    np.testing.assert_allclose(group.transform([(text, text) for text, _ in pairs]), 1)

"""Texts of random letters, which share nothing unless a test makes them."""

import random
import string


def unrelated(count, words=8, seed=0):
    letters = random.Random(seed).choices
    return [
        " ".join("".join(letters(string.ascii_lowercase, k=6)) for _ in range(words))
        for _ in range(count)
    ]

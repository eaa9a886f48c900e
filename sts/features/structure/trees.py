"""Turns dependency parses into ordered trees. Nothing here recurses, so any depth will do."""

from collections.abc import Sequence
from typing import NamedTuple

from sts.text.parsing import Token

# The lowest and highest weight by which a tree kernel's fragments may decay.
DECAY_RANGE = (0.001, 1.0)


class Forest(NamedTuple):
    """Lists nodes in pre-order: each is followed by its children's subtrees, from left to right."""

    labels: list[str]
    parents: list[int]  # A root has -1.


def words_and_heads(tokens: Sequence[Token]) -> tuple[list[Token], list[int]]:
    """Return the parse without punctuation, unless that is all there is. A root's head is -1."""
    kept = [place for place, token in enumerate(tokens) if token.is_word] or range(len(tokens))
    numbers = {place: number for number, place in enumerate(kept)}
    heads = []
    for place in kept:
        while (head := tokens[place].head) != place and head not in numbers:
            place = head
        heads.append(-1 if head == place else numbers[head])
    return [tokens[place] for place in kept], heads


def dependants(heads: Sequence[int]) -> list[list[int]]:
    """Return each word's dependants from left to right, and last, at index -1, the roots."""
    lists: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        lists[head].append(word)
    return lists

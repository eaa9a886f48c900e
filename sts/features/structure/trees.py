"""Dependency parses as ordered, labelled trees. Nothing here recurses, so any depth will do."""

from collections.abc import Sequence
from typing import NamedTuple

from sts.text.parsing import Token


class Forest(NamedTuple):
    """Nodes in pre-order: each is followed by its children's subtrees, from left to right."""

    labels: list[str]
    parents: list[int]
    """-1 for a root."""


def words_and_heads(tokens: Sequence[Token]) -> tuple[list[Token], list[int]]:
    """The parse without punctuation, unless that is all there is. The head of a root is -1."""
    kept = [place for place, token in enumerate(tokens) if token.is_word] or range(len(tokens))
    numbers = {place: number for number, place in enumerate(kept)}
    heads = []
    for place in kept:
        while (head := tokens[place].head) != place and head not in numbers:
            place = head
        heads.append(-1 if head == place else numbers[head])
    return [tokens[place] for place in kept], heads


def dependants(heads: Sequence[int]) -> list[list[int]]:
    """Each word's dependants from left to right, and last, at index -1, the roots."""
    lists: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        lists[head].append(word)
    return lists


def relation_centred_forest(tokens: Sequence[Token]) -> Forest:
    """A node for each word's relation, which holds the word's part of speech over its lemma
    between the dependants on its left and those on its right."""
    words, heads = words_and_heads(tokens)
    children = dependants(heads)
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1, False) for root in reversed(children[-1])]
    while pending:
        word, parent, is_head = pending.pop()
        node = len(labels)
        if is_head:
            labels += (words[word].pos, f"={words[word].lemma}")
            parents += (parent, node)
        else:
            labels.append(words[word].dep)
            parents.append(parent)
            members = sorted([word, *children[word]], reverse=True)
            pending += [(member, node, member == word) for member in members]
    return Forest(labels, parents)


def word_centred_forest(tokens: Sequence[Token]) -> Forest:
    """A node for each word's lemma, which holds its relation, part of speech and dependants."""
    words, heads = words_and_heads(tokens)
    children = dependants(heads)
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1) for root in reversed(children[-1])]
    while pending:
        word, parent = pending.pop()
        node = len(labels)
        labels += (f"={words[word].lemma}", words[word].dep, words[word].pos)
        parents += (parent, node, node)
        pending += [(child, node) for child in reversed(children[word])]
    return Forest(labels, parents)

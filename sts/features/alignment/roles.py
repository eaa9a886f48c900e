"""Finds the contrasts that take a parse or WordNet to see: entities, antonyms, negation, roles."""

import math
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.features.alignment.aligner import AlignerGroup, ContentWords, WordLinks, align
from sts.features.matching import best_matches
from sts.text.frozen.words import NEGATORS
from sts.text.parsing import Parse
from sts.text.sentence import SentencePair

_ENTITY_KINDS = {
    "PERSON": "person",
    **dict.fromkeys(("GPE", "LOC", "FAC", "NORP"), "place"),
    **dict.fromkeys(("ORG", "PRODUCT", "EVENT", "WORK_OF_ART"), "thing"),
}
_ROLES = {
    "nsubj": "agent",
    "nsubjpass": "patient",
    "dobj": "patient",
    "dative": "to",
    "poss": "of",
}
_PART_OF_PHRASE = ("compound", "amod", "nmod", "appos", "conj")
_SAME_WORD = 0.8


class Roles(AlignerGroup):
    """Gives signs that aligned words play other roles, or that unaligned ones conflict.

    `entity_conflict`, `antonyms`, `negated_differently` and `roles_swapped` are 0 or 1. The
    `_unmatched` columns and `roles_changed` are logarithms of counts. Each `_match` column is the
    best likeness of two words in that role, or 0.5 if a text has none.
    """

    source = "After the error analysis of Shareghi 2013"

    def columns(self) -> Sequence[str]:
        return (
            "entity_conflict",
            "entities_unmatched",
            "antonyms",
            "negated_differently",
            "roles_swapped",
            "roles_changed",
            "phrases_unmatched",
            "subjects_match",
            "predicates_match",
            "objects_match",
        )

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.array([_contrasts(align(*pair)) for pair in pairs])


def _contrasts(alignment: WordLinks) -> list[float]:
    sides = alignment.first, alignment.second
    similarity, opposed = alignment.relations
    best = best_matches(similarity)
    lonely = [match < _SAME_WORD for match in best]
    left = [
        [token for token, alone in zip(side.tokens, flags, strict=True) if alone]
        for side, flags in zip(sides, lonely, strict=True)
    ]
    entities = [
        [_ENTITY_KINDS[t.entity] for t in side if t.entity in _ENTITY_KINDS] for side in left
    ]
    roles = [[_role(side.parse, position) for position in side.positions] for side in sides]
    aligned = list(zip(alignment.rows.tolist(), alignment.columns.tolist(), strict=True))
    changes = {(roles[0][row], roles[1][column]) for row, column in aligned}
    changes = {(mine, theirs) for mine, theirs in changes if mine and theirs and mine != theirs}
    negated = [_negated(side) for side in sides]
    return [
        bool(set(entities[0]) & set(entities[1])),
        math.log1p(len(entities[0]) + len(entities[1])),
        bool(opposed[np.ix_(*lonely)].any()),
        any((row in negated[0]) != (column in negated[1]) for row, column in aligned),
        any((theirs, mine) in changes for mine, theirs in changes),
        math.log1p(len(changes)),
        math.log1p(sum(token.dep == "pobj" for side in left for token in side)),
        *(_role_match(role, roles, similarity) for role in ("agent", "predicate", "patient")),
    ]


def _role(parse: Parse, position: int) -> str:
    """Return the role of the word's phrase, with passives undone. A preposition names its own."""
    while parse[position].dep in _PART_OF_PHRASE:
        position = parse[position].head
    token, head = parse[position], parse[parse[position].head]
    if token.dep == "pobj":
        return "agent" if head.dep == "agent" else head.lemma
    return "predicate" if token.dep == "ROOT" else _ROLES.get(token.dep, "")


def _negated(side: ContentWords) -> set[int]:
    """Return the content words that a negator depends on."""
    return {
        int(side.governors[index])
        for index, token in enumerate(side.tokens)
        if token.dep == "neg" or token.lemma in NEGATORS
    }


def _role_match(role: str, roles: Sequence[Sequence[str]], similarity: Floats) -> float:
    """Return the best likeness of two words in this role, or a half if a sentence has none."""
    mine, theirs = ([at for at, name in enumerate(side) if name == role] for side in roles)
    return float(similarity[np.ix_(mine, theirs)].max()) if mine and theirs else 0.5

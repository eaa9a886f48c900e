"""Scores two words by the closest relation that any lexical resource knows between them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from sts.arrays import Floats
from sts.cache import bounded_cache
from sts.lexicons.ppdb import load_paraphrases
from sts.lexicons.wordnet.database import WORDNET_POS, load_wordnet
from sts.text.frozen.opposites import opposite_stems
from sts.text.frozen.quantities import number_word_value
from sts.text.frozen.words import stem
from sts.text.parsing import Token

# In the order of the SemEval winners' rules (Han et al. 2013; Sultan et al. 2014).
_SYNONYM, _DERIVED, _PARAPHRASE, _NEIGHBOUR, _RARE_SYNONYM, _NEAR = 0.9, 0.9, 0.8, 0.7, 0.6, 0.5
_COMMON_SENSES = 3
_SPELLING_VARIANT_FROM = 0.8
_LINKS = ("hypernym", "instance_hypernym", "similar_to", "entailment", "verb_group")


class _Entry(NamedTuple):
    forms: frozenset[str]  # The stems of the word and of its base forms, or a number's value.
    is_number: bool
    senses: frozenset[int]
    common_senses: frozenset[int]
    parents: frozenset[int]
    grandparents: frozenset[int]
    derived: frozenset[str]
    paraphrases: frozenset[str]
    opposites: frozenset[str]


class Relations(NamedTuple):
    """Has a row for each word of the first sentence, and a column for each of the second."""

    similarity: Floats
    opposed: Floats  # This is 1 for antonyms.


def relate(first: Sequence[Token], second: Sequence[Token]) -> Relations:
    mine, theirs = (
        [_entry((t.text.casefold(), t.lemma, t.pos)) for t in side] for side in (first, second)
    )
    similarity = cdist(
        [token.lemma for token in first],
        [token.lemma for token in second],
        scorer=Indel.normalized_similarity,
        score_cutoff=_SPELLING_VARIANT_FROM,
        dtype=np.float64,
    )
    opposed = np.zeros_like(similarity)
    for row, a in enumerate(mine):
        for column, b in enumerate(theirs):
            if not a.forms.isdisjoint(b.forms):
                similarity[row, column] = 1.0
            elif a.is_number or b.is_number:
                similarity[row, column] = 0.0
            elif a.opposites & b.forms or b.opposites & a.forms:
                similarity[row, column], opposed[row, column] = 0.0, 1.0
            else:
                similarity[row, column] = max(0.9 * similarity[row, column], _closest_link(a, b))
    _match_multiword(first, second, similarity)
    _match_multiword(second, first, similarity.T)
    return Relations(similarity, opposed)


def _closest_link(a: _Entry, b: _Entry) -> float:
    if a.common_senses & b.common_senses:
        return _SYNONYM
    if a.derived & b.forms or b.derived & a.forms:
        return _DERIVED
    if a.paraphrases & b.forms or b.paraphrases & a.forms:
        return _PARAPHRASE
    if a.parents & b.common_senses or b.parents & a.common_senses:
        return _NEIGHBOUR
    if a.senses & b.senses:
        return _RARE_SYNONYM
    if a.grandparents & b.common_senses or b.grandparents & a.common_senses:
        return _NEAR
    return 0.0


def _match_multiword(first: Sequence[Token], second: Sequence[Token], similarity: Floats) -> None:
    """Match one word of the first with several of the second: a compound, or an acronym."""
    words = [token.text.casefold() for token in second]
    initials = "".join(word[0] for word in words)
    compounds = {stem(words[at] + words[at + 1]): at for at in range(len(words) - 1)}
    for row, token in enumerate(first):
        letters = token.text.replace(".", "")
        if (start := compounds.get(stem(token.lemma))) is not None:
            similarity[row, start : start + 2] = 1.0
        elif letters.isupper() and len(letters) > 1:
            start = initials.find(letters.casefold())
            spelled = second[start : start + len(letters)] if start >= 0 else []
            if spelled and all(word.text[0].isupper() for word in spelled):
                similarity[row, start : start + len(letters)] = 1.0


@bounded_cache(50_000)
def _entry(token: tuple[str, str, str]) -> _Entry:
    word, lemma, universal_pos = token
    nothing: frozenset[Any] = frozenset()
    if (value := number_word_value(word)) is not None:
        return _Entry(frozenset([f"{value:.15g}"]), True, *[nothing] * 7)
    wordnet, paraphrases = load_wordnet(), load_paraphrases()
    pos = WORDNET_POS.get(universal_pos)
    # The tagger errs on headlines and fragments, so any part of speech will do if need be.
    senses = wordnet.synsets(lemma, pos) or wordnet.synsets(word)
    common = senses[:_COMMON_SENSES]
    parents = {parent for sense in common for parent in wordnet.related(sense, *_LINKS)}
    forms = {word.replace(".", ""), lemma, *wordnet.base_forms(word, pos)}
    return _Entry(
        forms=frozenset(map(stem, forms)),
        is_number=False,
        senses=frozenset(wordnet.synsets(lemma)) | frozenset(senses),
        common_senses=frozenset(common),
        parents=frozenset(parents),
        grandparents=frozenset(
            top for each in parents for top in wordnet.related(each, "hypernym")
        ),
        derived=frozenset(stem(other.casefold()) for other in wordnet.derivations(lemma)),
        paraphrases=frozenset(stem(p) for form in (word, lemma) for p in paraphrases.get(form, ())),
        opposites=frozenset(map(stem, wordnet.antonyms(lemma))) | opposite_stems(lemma),
    )

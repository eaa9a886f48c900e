"""Compares the terms of an answer with those of a claim, by rule and without an encoder."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from sts.text.differences import contradictions
from sts.text.frozen.frequencies import information
from sts.text.frozen.opposites import opposite_stems
from sts.text.frozen.respelling import other_spellings
from sts.text.frozen.words import NEGATORS, split_words
from sts.text.names import is_ordinary
from sts.text.sentence import Sentence
from sts.text.terms import Term, find_terms

# The credit for a word that goes without saying: "(Abraham) Lincoln", "eight (legs)".
_UNSAID = 0.8
# Bare keywords have lost the words that relate them, even where most are in order.
_DISORDER_OF_KEYWORDS = 0.55
_PHRASE_END = re.compile(r",\s|\s(?=but\s|and not\s|rather than\s|instead of\s)|(?<=\d)\s(?=not\s)")
_LIST_JOINT = re.compile(r"[,;:.()]\s|\s(?:and|or)\s")
_LONGEST_ITEM = 2  # In content words.
# What these join may come in either order.
_SYMMETRIC = frozenset({"and", "or", "is", "are", "was", "were"})
_ARTICLES = frozenset({"a", "an", "the"})


class Wording:
    """Holds the terms of an answer and of a claim, and finds which they share.

    Attributes:
        answer: The answer's terms.
        claim: The claim's terms.
        stated: For each of the claim's terms, 1 if the answer has it in any spelling, a little
            less if it goes without saying, and otherwise 0.
    """

    def __init__(self, answer: str, claim: str) -> None:
        self._texts = answer, claim
        self.answer, self.claim = find_terms(answer), find_terms(claim)
        spellings = other_spellings((answer, claim))
        self._in_claim = _shared(self.answer, self.claim, [each for each, _ in spellings])
        self._in_answer = _shared(self.claim, self.answer, [each for _, each in spellings])
        self.stated = list(map(float, self._in_answer))
        for name in _names(self.claim):
            rarest = max(name, key=lambda at: information(self.claim[at].words[0]))
            if self._in_answer[name[-1]] or self._in_answer[rarest]:
                for at in filter(self._may_go_unsaid, name):
                    self.stated[at] = max(self.stated[at], _UNSAID)
        is_count = [term.kind for term in self.claim] == ["number", "word"]
        if is_count and self._in_answer[0] and not any(self._own_terms()):
            self.stated[1] = max(self.stated[1], _UNSAID)

    def contradictions(self, is_missing: Sequence[bool]) -> list[str]:
        """Return what speaks against the claim, given which of its terms have no close match."""
        answer, claim = self._texts
        phrases = self._relevant_phrases() if len(_PHRASE_END.split(claim)) == 1 else answer
        found = contradictions(Sentence(phrases), Sentence(claim))
        for at, term in enumerate(self.claim):
            if not term.is_exact:
                continue
            if self._in_answer[at]:
                rivals = self._second_guesses(term)
            elif is_missing[at] or self.stated[at]:
                rivals = self._in_place_of(at)
            else:
                continue
            if rival := next((each for each in rivals if _may_replace(each, term)), None):
                found.append(f"{rival.text} / {term.text}")
        return list(dict.fromkeys(found))

    def _may_go_unsaid(self, at: int) -> bool:
        """Tell `Abraham` from the `South` of `South Korea` and the `C` of `Vitamin C`."""
        term = self.claim[at]
        is_label = term.kind == "code" and not _neighbours(self.claim, at)[1]
        return not is_label and not opposite_stems(term.words[0])

    def _relevant_phrases(self) -> str:
        """Return the answer without its outer phrases that share nothing: `Paris, not Lyon`."""
        answer = self._texts[0]
        shared = [
            term.start
            for term, is_shared in zip(self.answer, self._in_claim, strict=True)
            if is_shared and term.kind != "function word"
        ]
        ends = [each.end() for each in _PHRASE_END.finditer(answer)] if shared else []
        start = max((end for end in ends if end <= shared[0]), default=0)
        return answer[start : min((end for end in ends if end > shared[-1]), default=None)]

    def _own_terms(self) -> Iterator[tuple[int, Term]]:
        for at, term in enumerate(self.answer):
            is_content = term.kind != "function word" and NEGATORS.isdisjoint(term.words)
            if is_content and not self._in_claim[at]:
                yield at, term

    def _in_place_of(self, at: int) -> Iterator[Term]:
        """Yield the answer's own terms that have a neighbour in common with a term of the claim."""
        before, after = _neighbours(self.claim, at)
        for position, term in self._own_terms():
            left, right = _neighbours(self.answer, position)
            sides = [(before, left), (after, right)]
            if term.is_exact:  # "Lyon is the capital", for "The capital is Paris"
                sides += [(before, right), (after, left)]
            if len(self.claim) == 1 or any(a and b and a.equals(b) for a, b in sides):
                yield term

    def _second_guesses(self, term: Term) -> Iterator[Term]:
        """Yield the terms that the answer offers beside the right one, as in `B or C`."""
        if any(each.key == "or" for each in self.claim):
            return
        own = dict(self._own_terms())
        for at, (first, joint, second) in enumerate(
            zip(self.answer, self.answer[1:], self.answer[2:], strict=False)
        ):
            if joint.key == "or" and first.equals(term) and at + 2 in own:
                yield second
            elif joint.key == "or" and second.equals(term) and at in own:
                yield first


def disorder(answer: str, reference: str) -> float:
    """Return the share of an answer's neighbouring words that are the reference's, out of order.

    It is near 1 for a heap of the reference's words. A sentence that puts them in another order
    joins them with words of its own, and stays low. Lists, names and numbers may have any order.
    """
    ordered, in_order = set[tuple[str, ...]](), set[tuple[tuple[str, ...], ...]]()
    for terms in map(find_terms, _LIST_JOINT.split(reference)):
        words = [term.words for term in terms]
        in_order.update(pairwise(words), pairwise(w for w in words if w[0] not in _ARTICLES))
        if sum(term.kind != "function word" for term in terms) > _LONGEST_ITEM:
            ordered.update(each for each in words if each[0] not in _SYMMETRIC)
    terms = find_terms(answer)
    broken = sum(
        {a.words, b.words} <= ordered and (a.words, b.words) not in in_order
        for a, b in pairwise(terms)
        if not (a.is_exact and b.is_exact)
    )
    if not broken or len(terms) < 3:
        return 0.0
    known = {term.words for term in find_terms(reference) if term.kind != "function word"}
    are_keywords = all(term.words in known for term in terms)
    return max(broken / (len(terms) - 1), _DISORDER_OF_KEYWORDS * are_keywords)


def _shared(own: Sequence[Term], others: Sequence[Term], spellings: list[str]) -> list[bool]:
    """Tell for each term whether the others have it, in any spelling or as initials."""
    respelled = set(split_words(" ".join(spellings)))
    found = [respelled.issuperset(term.words) or any(map(term.equals, others)) for term in own]
    short = {term.words[0] for term in others if term.kind in ("name", "word")}
    for name in _names(own):
        if short & _initials(own, name):
            for at in name:
                found[at] = True
    initials = {each for name in _names(others) for each in _initials(others, name)}
    return [
        is_found or term.words[0] in initials for term, is_found in zip(own, found, strict=True)
    ]


def _names(terms: Sequence[Term]) -> Iterator[list[int]]:
    """Yield the positions of each run of capitalised words that holds a name or a code."""

    def is_part(at: int) -> bool:
        return terms[at].text[0].isupper() and terms[at].kind != "function word"

    for is_capitalised, run in groupby(range(len(terms)), key=is_part):
        positions = list(run)
        if is_capitalised and any(terms[at].is_exact for at in positions):
            yield positions


def _initials(terms: Sequence[Term], name: Sequence[int]) -> set[str]:
    letters = "".join(terms[at].words[0][0] for at in name)
    return {letters} if len(letters) > 1 else set()


def _may_replace(rival: Term, term: Term) -> bool:
    """Tell whether two terms are of one sort. An answer may write a name in lower case."""
    if term.kind == "name":
        is_initial = term.text.istitle() and rival.key == term.key[0]
        is_capitalised = rival.start > 0 and rival.text[0].isupper()
        may_be_name = rival.is_exact or is_capitalised or not is_ordinary(rival.text)
        return may_be_name and rival.kind != "number" and not is_initial
    return rival.kind == term.kind


def _neighbours(terms: Sequence[Term], at: int) -> tuple[Term | None, Term | None]:
    return terms[at - 1] if at else None, terms[at + 1] if at + 1 < len(terms) else None

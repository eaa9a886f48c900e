"""Finds two phrases that trade places, as in `Ann paid Ben` and `Ben paid Ann`.

It needs no parser, so every model can tell. Where the grammar is unclear, it says only that the
phrases trade places, and not that their roles do.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product, takewhile
from typing import NamedTuple

from sts.text.frozen.words import NEGATORS, STOP_WORDS, stem
from sts.text.roots import root
from sts.verdict.terms import Terms


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = _words("a an the")
_PRONOUNS = _words("i you he she it we they")
_BE = _words("am is are was were be been being get gets got")
_AUXILIARIES = _BE | _words("do does did has have had will would shall should can could may must")
_PREPOSITIONS = _words("to from by for with of at in on into than as against under over")
_ADVERBS = _words("yesterday today tomorrow tonight now soon often always sometimes later still")
# Each of these alone gives roles to the phrases on its two sides.
_DIRECTED = _words("to from for of by than into against over under before after s has have had")
# Beside these, the order of two phrases seldom matters.
_SEPARATORS = _words("and or nor but while ( ) /")
_MUTUAL = frozenset(
    map(stem, _words("meet marry equal resemble versus vs near beside next similar plus times"))
)
_BREAK = re.compile(r"[,;:.!?]")
_MOST_UNSHARED = 3  # With more words of its own in between, a text says something else.
_MOST_TERMS = 200  # Every pair of positions is tried.


class Swap(NamedTuple):
    """Holds two phrases as the first text writes them, and whether their roles swap too."""

    one: str
    other: str
    of_roles: bool


class _Word(NamedTuple):
    key: str
    stem: str
    position: int  # Among the terms of its text.


def find_swap(*sides: Terms) -> Swap | None:
    """Return two phrases that stand on opposite sides of the same words in two texts.

    A passive counts as its active, so `Ben was paid by Ann` is no swap of `Ann paid Ben`.
    """
    if max(map(len, sides)) > _MOST_TERMS:
        return None
    every = [_active(list(_without_articles(terms))) for terms in sides]
    common = {word.stem for word in every[0]} & {word.stem for word in every[1]}
    first, second = ([word for word in words if word.stem in common] for words in every)
    swaps = []
    for one, link, other, theirs in _reversals(first, second):
        spans = [_span(words) for words in ([*one, *link, *other], theirs)]
        unshared = [
            {word.key for word in words if word.position in span and word.stem not in common}
            for words, span in zip(every, spans, strict=True)
        ]
        of_roles = (
            all(_can_have_a_role(sides[0], phrase) for phrase in (one, other))
            and _gives_roles(link, unshared)
            and not any(map(_is_broken, sides, spans))
        )
        is_plain = all(_has_substance(each) and _is_whole(each, every[0]) for each in (one, other))
        if is_plain and max(map(len, unshared)) <= _MOST_UNSHARED:
            swaps.append(Swap(_quote(sides[0], one), _quote(sides[0], other), of_roles))
    return max(swaps, key=lambda swap: swap.of_roles, default=None)


def _without_articles(terms: Terms) -> Iterator[_Word]:
    for position, key in enumerate(terms.keys):
        if key not in _ARTICLES or terms.is_literal(position) or position == len(terms) - 1:
            yield _Word(key, root(key), position)


def _active(words: list[_Word]) -> list[_Word]:
    """Turn each `Ben was paid by Ann` into `Ann paid Ben`."""
    for by in range(len(words)):
        if by >= len(words) or words[by].key != "by" or by < 3:
            continue
        helpers = list(takewhile(_is_helper, reversed(words[: by - 1])))
        start = by - 1 - len(helpers)
        patient, agent = _phrase(words[:start][::-1])[::-1], _phrase(words[by + 1 :])
        if patient and agent and any(word.key in _BE for word in helpers):
            before, after = words[: start - len(patient)], words[by + 1 + len(agent) :]
            words = [*before, *agent, words[by - 1], *patient, *after]
    return words


def _is_helper(word: _Word) -> bool:
    return word.key in _AUXILIARIES or word.key in NEGATORS or _is_adverb(word)


def _is_adverb(word: _Word) -> bool:
    # The stem of "quickly" is "quick", but "Sally" and "family" keep their ending.
    return word.key in _ADVERBS or (word.key.endswith("ly") and not word.stem.endswith("li"))


def _phrase(words: Sequence[_Word]) -> list[_Word]:
    """Return the words at the start that name one thing, such as `owner of flat`."""
    if words and words[0].stem in _PRONOUNS:
        return [words[0]]
    return list(takewhile(lambda word: word.key == "of" or _is_content(word), words))


def _is_content(word: _Word) -> bool:
    return word.key not in STOP_WORDS and word.key not in NEGATORS and not _is_adverb(word)


def _reversals(first: list[_Word], second: list[_Word]) -> Iterator[tuple[list[_Word], ...]]:
    """Yield each A, M and B that the first text has in a row, with the second's `B M A`."""
    x, y = [word.stem for word in first], [word.stem for word in second]
    for i, j in product(range(1, len(x)), range(1, len(y))):
        if x[i] != y[j] or x[i - 1] == y[j - 1]:
            continue
        size = sum(1 for _ in takewhile(lambda at: at[0] == at[1], zip(x[i:], y[j:], strict=False)))
        a, b = _overlap(x[:i], y[j + size :]), _overlap(y[:j], x[i + size :])
        mine, theirs = slice(i - a, i + size + b), slice(j - b, j + size + a)
        if a and b and not _holds(y, x[mine]) and not _holds(x, y[theirs]):
            yield first[i - a : i], first[i : i + size], first[i + size : mine.stop], second[theirs]


def _overlap(before: list[str], after: list[str]) -> int:
    """Return the length of the longest phrase that ends one list and opens the other."""
    sizes = range(min(len(before), len(after)), 0, -1)
    return next((size for size in sizes if before[-size:] == after[:size]), 0)


def _holds(stems: list[str], phrase: list[str]) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(stems)} "


def _is_whole(phrase: list[_Word], words: list[_Word]) -> bool:
    """Tell whether a phrase has no word within it that the other text lacks."""
    return sum(word.position in _span(phrase) for word in words) == len(phrase)


def _has_substance(phrase: list[_Word]) -> bool:
    """Tell whether a phrase has more than function words. An `a` that is left is a letter."""
    return any(word.key not in STOP_WORDS or word.stem in {"a", *_PRONOUNS} for word in phrase)


def _can_have_a_role(terms: Terms, phrase: list[_Word]) -> bool:
    """Tell whether a phrase may name a person or a thing, unlike `on Monday`, `soon` or `12`."""
    is_number = all(terms.is_number(word.position) for word in phrase)
    return not (is_number or phrase[0].key in _PREPOSITIONS or all(map(_is_adverb, phrase)))


def _gives_roles(link: list[_Word], unshared: list[set[str]]) -> bool:
    """Tell whether the words between two phrases give each a role, and the same in both texts.

    The words that only one text has there may undo the swap: `sold to` and `bought from`.
    """
    keys = {word.key for word in link}
    telling = {word.stem for word in link if word.key not in STOP_WORDS}
    is_directed = not _MUTUAL.issuperset(telling) if telling else bool(keys & _DIRECTED)
    is_reworded = all(own - _AUXILIARIES - NEGATORS for own in unshared)
    is_reworded |= any(own & _PREPOSITIONS for own in unshared)
    return is_directed and not is_reworded and not keys & _SEPARATORS


def _span(words: list[_Word]) -> range:
    positions = [word.position for word in words]
    return range(min(positions), max(positions) + 1)


def _is_broken(terms: Terms, span: range) -> bool:
    """Tell whether punctuation parts the terms, as it does the items of a list."""
    gaps = (terms.text[terms.spans[a][1] : terms.spans[b][0]] for a, b in pairwise(span))
    return any(map(_BREAK.search, gaps))


def _quote(terms: Terms, phrase: list[_Word]) -> str:
    span = _span(phrase)
    return terms.quote(span).removesuffix("'s")

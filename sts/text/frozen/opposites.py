"""A short list and some affixes give common opposites, so that WordNet is not needed."""

from functools import cache
from pathlib import Path

from sts.cache import word_cache
from sts.text.frozen.words import stem

_LIST = Path(__file__).with_name("opposites.txt")
_DENYING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "mis", "anti")
_OPPOSED_PREFIXES = (
    ("in", "ex"), ("im", "ex"), ("in", "de"), ("en", "de"), ("en", "dis"), ("in", "out"),
    ("up", "down"), ("over", "under"), ("pre", "post"), ("max", "min"), ("hyper", "hypo"),
)  # fmt: skip
_PREFIXES = tuple({*_DENYING_PREFIXES, *(prefix for pair in _OPPOSED_PREFIXES for prefix in pair)})
_SHORTEST_ROOT = 4
_NONE = frozenset[str]()  # Most words have no opposite, and share this in the cache.


@word_cache
def opposite_stems(word: str) -> frozenset[str]:
    """Return the stems that a lower-cased word is opposed to, by the list or by an affix.

    Many of the latter are no words, which is harmless where they are only looked for in a text.
    """
    if not (word.startswith(_PREFIXES) or word.endswith("less") or stem(word) in _listed_by_stem()):
        return _NONE
    found = {word.removeprefix(prefix) for prefix in _DENYING_PREFIXES}
    for pair in _OPPOSED_PREFIXES:
        for mine, theirs in (pair, pair[::-1]):
            if word.startswith(mine) and len(word) - len(mine) >= _SHORTEST_ROOT:
                found.add(theirs + word.removeprefix(mine))
    if word.endswith("less"):
        found.add(word.removesuffix("less") + "ful")
    by_affix = {stem(other) for other in found if other != word and len(other) >= _SHORTEST_ROOT}
    return frozenset(by_affix | _listed_by_stem().get(stem(word), set())) - {stem(word)}


@cache
def listed_opposites() -> dict[str, list[str]]:
    """Return each listed word's opposites, the most direct first."""
    opposites: dict[str, list[str]] = {}
    for line in _LIST.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            left, right = (side.split() for side in line.split("|"))
            for mine, theirs in ((left, right), (right, left)):
                for word in mine:
                    opposites.setdefault(word, []).extend(theirs)
    return opposites


@cache
def _listed_by_stem() -> dict[str, set[str]]:
    by_stem: dict[str, set[str]] = {}
    for word, others in listed_opposites().items():
        by_stem.setdefault(stem(word), set()).update(map(stem, others))
    return by_stem

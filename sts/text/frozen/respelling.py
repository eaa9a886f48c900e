"""What two texts say alike but write differently is given one spelling in both.

Each text is the other's dictionary, so a word that has no partner is never corrected. That keeps
the rules few and safe: `colour` changes only beside `color`, and `1/2` only beside its equal.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sts.text.frozen.amounts import amounts, may_hold_an_amount
from sts.text.frozen.emoji import emoji, name_of, without_variants
from sts.text.frozen.frequencies import information, rarity_resources
from sts.text.frozen.normalise import normalise
from sts.text.frozen.spelling import is_typo, may_be_typo, spelling_key
from sts.text.frozen.symbols import INEQUALITY, NAME, comparisons, may_compare, may_hold_a_name
from sts.text.frozen.words import NEGATORS, STOP_WORDS, alphanumeric_runs, stem

RESPELLING = "respelling"
_VERSION = "1"  # Saved models record it, and are refused by rules of another version.

_RUN = re.compile(r"[^\W_]+")
# NFKC would make 11/2 of 1½, and 102 of 10².
_FRACTION, _POWER = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])"), re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻])")
_CONTRACTIONS = {
    each.replace("'", ""): each
    for each in """
    don't doesn't didn't isn't aren't wasn't weren't hasn't haven't hadn't can't couldn't won't
    wouldn't shouldn't mustn't ain't i'm i've you're you've they're they've that's what's there's
    """.split()  # noqa: SIM905
}
_SPOKEN = {"++": "pp| ?plus ?plus", "+": " ?plus| positive", "-": " minus| negative"}
_SPOKEN |= {"#": "[ -]?sharp", "♯": "[ -]?sharp", "♭": "[ -]flat", "*": "[ -]star"}
_FLIPPED = str.maketrans("<>≤≥", "><≥≤")
# Apart from these, a function word and its neighbour are no compound: "a part", "not able".
_NOT_IN_COMPOUNDS = (STOP_WORDS | NEGATORS) - {"in", "on", "up", "out", "off", "over", "down"}
_OTHER_WITH_HYPHEN = re.compile(r"(?i)re-(?:sign|cover|creat|sent|form|leas|sort|press|serv|pair)")
_LONGEST_COMPOUND = 6  # In parts.
_MOST_CHANGES = 50  # For each rule, which bounds the work on long texts.


class _Text(NamedTuple):
    text: str
    words: Sequence[str]

    @classmethod
    def of(cls, text: str) -> "_Text":
        return cls(text, alphanumeric_runs(text) if text.isascii() else _RUN.findall(text.lower()))


class Change(NamedTuple):
    """A change puts the `new` spelling in place of the `old`, from `start` or else everywhere."""

    old: str
    new: str
    start: int | None = None


def respell(pair: tuple[str, str]) -> tuple[str, str]:
    """Return two texts with one spelling for what both say, or as they are if nothing differs so.

    The result is the same in either order.
    """
    return _respell(pair)[0]


def respelling_resources() -> dict[str, str]:
    """Return the versions of the rules and of the word list that they use."""
    return {RESPELLING: _VERSION} | rarity_resources()


def other_spellings(pair: tuple[str, str]) -> list[tuple[str, str]]:
    """Return the words that `respell` takes for the same, as each text writes them."""
    return _respell(pair)[1]


def _respell(pair: tuple[str, str]) -> tuple[tuple[str, str], list[tuple[str, str]]]:
    plain = normalise(pair[0]), normalise(pair[1])
    if plain[0] == plain[1]:
        return pair, []
    a, b = _read(pair[0], plain[0]), _read(pair[1], plain[1])
    spellings = []
    for rule, may_apply in _RULES:
        if not may_apply(a, b):
            continue
        mine, theirs = list(rule(a, b)), list(rule(b, a))
        if mine or theirs:
            a, b = _changed(a, mine), _changed(b, theirs)
            if rule is _words:
                spellings += [(old, new) for old, new, _ in mine]
                spellings += [(new, old) for old, new, _ in theirs]
    return pair if (a.text, b.text) == plain else (a.text, b.text), spellings


def _read(raw: str, plain: str) -> _Text:
    if not raw.isascii():
        plain = normalise(_POWER.sub("^", _FRACTION.sub(" ", without_variants(raw))))
    text = _Text.of(plain)
    if lacking := _CONTRACTIONS.keys() & text.words:
        return _changed(text, [Change(word, _CONTRACTIONS[word]) for word in lacking])
    return text


def _changed(text: _Text, changes: Sequence[Change]) -> _Text:
    if not changes:
        return text
    result = text.text
    for old, new, start in changes[:_MOST_CHANGES]:
        if start is not None:
            result = result[:start] + new + result[start + len(old) :]
            continue
        before, after = r"(?<![^\W_])" * old[0].isalnum(), r"(?![^\W_])" * old[-1].isalnum()
        result = new.join(re.split(f"(?i){before}{re.escape(old)}{after}", result))
    return _Text.of(" ".join(result.split()))


def _is_better(new: str, old: str) -> bool:
    """Choose one of two spellings, whichever text has it."""
    return (len(new), new) < (len(old), old)


def _amounts(mine: _Text, theirs: _Text) -> Iterator[Change]:
    for amount in reversed(amounts(mine.text)):  # From the end, so that the places stay right.
        equals = [other.text for other in amounts(theirs.text) if amount.equals(other)]
        if equals and amount.text not in equals and _is_better(min(equals), amount.text):
            yield Change(amount.text, min(equals), amount.start)


def _comparisons(mine: _Text, theirs: _Text) -> Iterator[Change]:
    others = {value: text for text, value in comparisons(theirs.text)}
    for text, value in comparisons(mine.text):
        if value in others and _is_better(others[value], text):
            yield Change(text, others[value])
    inequalities = {each.groups(): each[0] for each in INEQUALITY.finditer(theirs.text)}
    for each in INEQUALITY.finditer(mine.text) if inequalities else ():
        flipped = inequalities.get((each[3], each[2].translate(_FLIPPED), each[1]))
        if flipped and _is_better(flipped, each[0]):
            yield Change(each[0], flipped)


def _spoken_symbols(mine: _Text, theirs: _Text) -> Iterator[Change]:
    if "&" in mine.text and "&" not in theirs.text and "and" in theirs.words:
        yield from (Change(sign, " and ") for sign in re.findall("&(?:amp;|&)?", mine.text)[:1])
    names = [each for each in NAME.finditer(theirs.text) if each[1] or each[4] in _SPOKEN]
    for name in names[:_MOST_CHANGES]:
        spoken = f"dot ?{name[2]}" if name[1] else f"{name[3]}(?:{_SPOKEN[name[4]]})"
        if found := re.search(rf"(?i)\b{spoken}\b", mine.text):
            yield Change(found[0], name[0])


def _pictures(mine: _Text, theirs: _Text) -> Iterator[Change]:
    """Name an emoji if the other text has a word for it, or if it alone must face words."""
    if mine.text.isascii() or not theirs.words:
        return
    others = {stem(word): word for word in sorted({*theirs.words} - {*mine.words})}
    for picture in dict.fromkeys(each.text for each in emoji(mine.text)):
        if picture not in theirs.text and (name := name_of(picture)):
            said = [others[stem(word)] for word in name if stem(word) in others]
            if not mine.words or set(said) - STOP_WORDS:
                yield Change(picture, f" {' '.join(said or name)} ")


def _words(mine: _Text, theirs: _Text) -> Iterator[Change]:
    own, others = set(mine.words), set(theirs.words)
    only_mine, only_theirs = own - others, sorted(others - own)
    variants = dict(zip(map(spelling_key, only_theirs), only_theirs, strict=True))
    joined = "".join(theirs.words)
    for word in sorted(only_mine) if only_theirs else ():
        if variant := variants.get(spelling_key(word)):
            if (information(variant), variant) < (information(word), word):
                yield Change(_as_written(word, mine), _as_written(variant, theirs))
        elif len(word) > 3 and word in joined and (parts := _in_parts(word, theirs)):
            yield Change(_as_written(word, mine), parts)
        elif may_be_typo(word) and f"{word}t" not in _CONTRACTIONS:
            close = process.extract(word, only_theirs, scorer=OSA.distance, score_cutoff=4, limit=3)
            meant = next((other for other, _, _ in close if is_typo(word, other)), None)
            if meant and not _is_abbreviation(written := _as_written(word, mine)):
                yield Change(written, _as_written(meant, theirs))


def _is_abbreviation(written: str) -> bool:
    return written.isupper() and len(written) < 6


def _as_written(word: str, text: _Text) -> str:
    return next((each for each in _RUN.findall(text.text) if each.lower() == word), word)


def _in_parts(word: str, text: _Text) -> str | None:
    """Return the word as the text writes it with hyphens, underscores or spaces, if it does."""
    words = text.words
    for first in (at for at, part in enumerate(words) if word.startswith(part)):
        joins = list(accumulate(words[first : first + _LONGEST_COMPOUND]))
        if word in joins and word[0].isalpha():
            parts = words[first : first + joins.index(word) + 1]
            found = re.search(f"(?i){'[-_ .]'.join(map(re.escape, parts))}", text.text)
            if not found or re.search(r"\d\W\d", found[0]) or _OTHER_WITH_HYPHEN.match(found[0]):
                continue
            is_phrase = found[0].count(" ") == 1 and not _NOT_IN_COMPOUNDS.isdisjoint(parts)
            if not is_phrase or may_be_typo(word):
                return found[0]
    return None


# Each rule gives the changes to its first text, and has a quick test that spares most pairs.
_RULES: tuple[
    tuple[Callable[[_Text, _Text], Iterator[Change]], Callable[[_Text, _Text], bool]], ...
] = (
    (_spoken_symbols, lambda a, b: "&" in (both := f"{a.text} {b.text}") or may_hold_a_name(both)),
    (_pictures, lambda a, b: not (a.text.isascii() and b.text.isascii())),
    (_amounts, lambda a, b: may_hold_an_amount(a.words) and may_hold_an_amount(b.words)),
    (_comparisons, lambda a, b: may_compare(*a) and may_compare(*b)),
    (_words, lambda a, b: a.words != b.words),
)

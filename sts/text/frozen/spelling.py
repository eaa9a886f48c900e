"""This module tells another spelling of a word, or a typo, from a different word."""

import re
import unicodedata

from rapidfuzz.distance import OSA, Hamming

from sts.cache import word_cache
from sts.text.frozen.frequencies import information, information_of_rare
from sts.text.frozen.opposites import opposite_stems
from sts.text.frozen.quantities import ORDINALS
from sts.text.frozen.words import stem

_BRITISH = """
    grey gray, tyre tire, cheque check, plough plow, aluminium aluminum, mould mold, kerb curb,
    pyjama pajama, sceptic skeptic, sceptical skeptical, draught draft, jewellery jewelry,
    sulphur sulfur, cosy cozy, programme program, aeroplane airplane, moustache mustache,
    judgement judgment, ageing aging, practise practice, manoeuvre maneuver, doughnut donut,
    odour odor, enrol enroll, fulfil fulfill, skilful skillful, instalment installment,
    enrolment enrollment, artefact artifact, yoghurt yogurt, mum mom, maths math, disc disk,
    centred centered, learnt learned, spelt spelled, oestrogen estrogen, oesophagus esophagus,
    aesthetic esthetic, acknowledgement acknowledgment, whilst while, amongst among
"""
_AMERICAN = {
    british + plural: american + plural
    for british, american in map(str.split, _BRITISH.split(","))
    for plural in ("", "s")
}
_RANK = re.compile(r"([0-9]+)(?:st|nd|rd|th)")
_RANKS = {f"{value:.0f}": word for word, value in ORDINALS.items()}


def _compiled(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


_MAYBE_BRITISH = re.compile(r"our|[iy]s[eia]|[tb]re|ogue|ll[eio]|[ao]e|ence")
_TO_AMERICAN = _compiled(
    (r"(?<=...)our", "or"),
    (r"(?<=...[iy])s(?=e|ing|ation|able)", "z"),
    (r"(?<=..[tb])(?<!timb)re(?=s?$)", "er"),
    (r"(?<=...)ogue(?=s?$)", "og"),
    (r"(?<=..[aeou])(?<!c[oa]nse)ll(?=ed$|ing$|[eo]rs?$|ous$)", "l"),
    (r"(?<=.)[ao]e(?=...|a$)", "e"),
    (r"(?<=def|off|lic)ence", "ense"),
)
_TO_SOUND = _compiled(
    (r"ph", "f"),
    (r"^ps|c(?=[eiy])|z", "s"),
    (r"ch|ck|c", "k"),
    (r"wh", "w"),
    (r"y", "i"),
    (r"ei", "ie"),
    (r"(.)\1+", r"\1"),
)
_INNER_VOWELS = re.compile(r"(?<=..)[aeiou]+(?=..)")
_LONG_WORD = 7
# These are values of `information`. Even the commonest typos are rarer than `_COMMON`.
_UNCOMMON, _COMMON, _RARE, _UNLISTED = 5.3, 5.9, 6.5, 7.5


@word_cache
def spelling_key(word: str) -> str:
    """Return a key that the spellings of a lower-cased word share. It need not be a word."""
    if not word.isascii():
        letters = unicodedata.normalize("NFD", word)
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        if not bare.isascii():  # In other scripts, the marks tell words apart.
            return word
        word = bare
    if rank := _RANK.fullmatch(word):
        return _RANKS.get(rank[1], word)
    word = _AMERICAN.get(word, word)
    return _rewritten(word, _TO_AMERICAN) if _MAYBE_BRITISH.search(word) else word


@word_cache
def may_be_typo(word: str) -> bool:
    """Tell whether a lower-cased word is of English letters, and too rare to be trusted."""
    return len(word) > 2 and word.isascii() and word.isalpha() and information(word) > _COMMON


def is_typo(word: str, meant: str) -> bool:
    """Tell whether a word that `may_be_typo` is a slip for another.

    Frequency lists hold typos among their rare words. So the commoner a word is, the closer it
    must be to the other, and the more the other must outnumber it.
    """
    if not meant.isalpha() or stem(word) == stem(meant) or _are_opposed(word, meant):
        return False
    edits, is_long = OSA.distance(word, meant), len(meant) >= _LONG_WORD
    sounds_alike = _sound(word, is_long) == _sound(meant, is_long)
    if edits > 1 + is_long and not sounds_alike:
        return False
    rarity, rarity_of_meant = information_of_rare(word), information_of_rare(meant)
    lead = rarity - rarity_of_meant
    if len(meant) < 4:
        return sorted(word) == sorted(meant) and lead > 3.5
    if rarity > _UNLISTED:
        return rarity_of_meant < _UNLISTED and lead > 1
    if sounds_alike:
        return lead > 1.5
    is_slip = edits == 1 and word[0] == meant[0]
    return is_slip and (lead > 2 if rarity > _RARE else lead > 2.5 and len(meant) > _LONG_WORD)


@word_cache
def is_uncommon(word: str) -> bool:
    """Tell whether a lower-cased word is one that an encoder may know only by its letters."""
    return len(word) > 3 and word.isascii() and word.isalpha() and information(word) > _UNCOMMON


def are_lookalikes(word: str, other: str) -> bool:
    """Tell whether two uncommon words differ in one letter, and neither is a slip for the other."""
    if len(word) != len(other) or Hamming.distance(word, other) != 1:
        return False
    if stem(word) == stem(other) or spelling_key(word) == spelling_key(other):
        return False
    return abs(information_of_rare(word) - information_of_rare(other)) < 1


def _are_opposed(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    is_denied = longer.removesuffix(shorter) in ("a", "an", "de", "re") and shorter[0] != "a"
    return is_denied or stem(other) in opposite_stems(word) or stem(word) in opposite_stems(other)


def _sound(word: str, is_long: bool) -> str:
    sound = _rewritten(word, _TO_SOUND)
    return _INNER_VOWELS.sub("*", sound) if is_long else sound


def _rewritten(word: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        word = pattern.sub(replacement, word)
    return word

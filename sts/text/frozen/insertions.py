"""These rules put marks into sentences, to make the pairs that STS sets hardly hold.

A rule takes two texts with their score on 0-5, and gives two new texts with theirs. They need not
cover every sign and unit, since the `symbols` group gives one column for them all.
"""

import re
from collections.abc import Callable
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import TypeAlias

Scored: TypeAlias = tuple[str, str, float]

# `{n}` is a number, `{x}` a letter and `{w}` a word, the same in both texts.
_CONTRADICTIONS = (
    ("-{n}", "{n}", "minus {n}", "+{n}"),
    ("{x} < {n}", "{x} > {n}", "{x} = {n}", "{x} != {n}"),
    ("at least {n}", "at most {n}", "exactly {n}"),
    ("{n} kB", "{n} TB", "{n} volts", "{n} Hz", "{n} kHz", "{n}°C", "{n} knots", "{n} kg"),
    ("£{n}", "¥{n}", "${n}", "{n} francs", "{n} EUR", "{n} pesos"),
    ("{w}", "{w}+", "{w}#", "{w}++"),
    tuple(f"type {letter}" for letter in ascii_uppercase),
)
_SAME = (("{n}k", "{n},000"), ("{n}/100", "{n}%"), ("{w}-{w}", "{w}{w}"), ("£{n}", "{n} GBP"))
_PICTURES = [chr(code) for code in (*range(0x1F330, 0x1F394), *range(0x1F400, 0x1F440))]
_FACES = ("😂🙂🎉", "😞😠😭")
# The first of 26 letters in a row, in Cyrillic, Armenian, Hebrew, Devanagari, Georgian and others.
_ALPHABETS = (0x430, 0x561, 0x5D0, 0x915, 0x10D0, 0x1200, 0x13A0, 0x3041)
_WORD = re.compile(r"[A-Za-z]+")
# By SemEval's guidelines. In a longer text, one mark is a smaller part of the meaning.
_UNRELATED, _CHANGED, _CHANGED_IN_A_LONG_TEXT, _SAME_SCORE = 0.3, 2.2, 3.0, 4.9
_LONG = 30


def _contradict(first: str, _: str, __: float, random: Random) -> Scored:
    text = _fragment(first, random)
    return *_inserted(text, text, _contradiction(random), random), _changed_score(text)


def _contradict_in_other_words(first: str, second: str, score: float, random: Random) -> Scored:
    texts = _inserted(first, second, _contradiction(random), random)
    return *texts, score * (_changed_score(first) + 0.5) / 5


def _agree(first: str, _: str, __: float, random: Random) -> Scored:
    text = _fragment(first, random)
    return *_inserted(text, text, _filled(random.choice(_SAME), random), random), _SAME_SCORE


def _unrelated_marks(first: str, second: str, _: float, random: Random) -> Scored:
    one, other = (random.choice(_WORD.findall(text) or ["word"]) for text in (first, second))
    alphabet = random.choice(_ALPHABETS)
    choices = (
        random.sample(_PICTURES, 2),
        random.sample(ascii_lowercase, 2),
        [_enciphered(one, alphabet), _enciphered(f"{other}s", alphabet)],
        [_enciphered(f"{one}xy", alphabet), _enciphered(f"yx{one}", alphabet)],
    )
    one, other = random.choice(choices)
    return one, other, _UNRELATED


def _in_another_script(first: str, second: str, score: float, random: Random) -> Scored:
    """Keep the score, so that a learner sees how little the encoder's opinion is then worth."""
    alphabet = random.choice(_ALPHABETS)
    return _enciphered(first, alphabet), _enciphered(second, alphabet), score


def _alike_in_another_script(first: str, _: str, __: float, random: Random) -> Scored:
    text = _fragment(first, random) or first
    return _in_another_script(text, f"{text}!", _SAME_SCORE, random)


def _contradiction(random: Random) -> tuple[str, ...]:
    if random.random() < 0.2:
        pictures = random.choice([random.sample(_PICTURES, 2), list(map(random.choice, _FACES))])
        return tuple(pictures)
    forms = random.choice(_CONTRADICTIONS)
    other = random.choice(forms[1:])
    return _filled((forms[0], other), random)


def _filled(forms: tuple[str, ...], random: Random) -> tuple[str, ...]:
    word = random.choice(["Go", "Plan", "Max", "Net", "Z", "K"])
    values = {"n": random.randint(2, 99), "x": random.choice("bnty"), "w": word}
    return tuple(form.format(**values) for form in forms)


def _fragment(text: str, random: Random) -> str:
    """Return the text or its first few words, as titles and cells are shorter than sentences."""
    return " ".join(text.split()[: random.choice([0, 1, 2, 3, 4, 6, 9, 14, _LONG])])


def _inserted(first: str, second: str, marks: tuple[str, ...], random: Random) -> tuple[str, str]:
    where = random.choice([1, 1, random.random()])
    one, other = (
        " ".join([*words[: round(where * len(words))], mark, *words[round(where * len(words)) :]])
        for words, mark in zip((first.split(), second.split()), marks, strict=True)
    )
    return one, other


def _changed_score(text: str) -> float:
    return _CHANGED + (_CHANGED_IN_A_LONG_TEXT - _CHANGED) * min(1, len(text.split()) / _LONG)


def _enciphered(text: str, first_letter: int) -> str:
    return text.lower().translate({ord(x): first_letter + i for i, x in enumerate(ascii_lowercase)})


# Each rule with its share of the new pairs.
INSERTIONS: dict[Callable[[str, str, float, Random], Scored], float] = {
    _contradict: 0.35,
    _contradict_in_other_words: 0.1,
    _agree: 0.1,
    _unrelated_marks: 0.15,
    _in_another_script: 0.25,
    _alike_in_another_script: 0.05,
}

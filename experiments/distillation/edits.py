"""Edits a text at random. A teacher says what an edit did to the meaning, so none need be safe."""

import re
from collections.abc import Callable, Sequence
from random import Random

from sts.lexicons.ppdb import load_paraphrases
from sts.lexicons.wordnet.database import load_wordnet
from sts.text.frozen.rewriting import CHANGES, PARAPHRASES
from sts.text.frozen.words import STOP_WORDS

_WORD = re.compile(r"[A-Za-z]{3,}")
_CLAUSE = re.compile(r",| (?=(?:and|but|which|that|because|when|with|in|for|of) )")
_MOST_TRIES = 12


def edited(text: str, edits: int, random: Random) -> str:
    """Return the text after up to so many edits, as not every kind fits every text."""
    for _ in range(_MOST_TRIES):
        (edit,) = random.choices(list(_EDITS), list(_EDITS.values()))
        if edits and (new := edit(text, random)) and new != text:
            text, edits = new, edits - 1
    return text


def _content_words(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if word[0].lower() not in STOP_WORDS]


def _replacing(related: Callable[[str], Sequence[str]]) -> Callable[[str, Random], str | None]:
    def replace(text: str, random: Random) -> str | None:
        words = _content_words(text)
        for word in random.sample(words, len(words)):
            if others := [each for each in related(word[0].lower()) if each != word[0].lower()]:
                new = random.choice(others).replace("_", " ")
                return text[: word.start()] + new + text[word.end() :]
        return None

    return replace


def _synonyms(word: str) -> list[str]:
    wordnet = load_wordnet()
    return [name for sense in wordnet.synsets(word)[:2] for name in wordnet.lemma_names(sense)[:3]]


def _siblings(word: str) -> list[str]:
    wordnet = load_wordnet()
    senses = wordnet.synsets(word)[:1]
    parents = [up for sense in senses for up in wordnet.related(sense, "hypernym")]
    kin = [*parents, *(down for up in parents for down in wordnet.related(up, "hyponym"))]
    return [wordnet.lemma_names(sense)[0] for sense in kin]


def _swap_words(text: str, random: Random) -> str | None:
    if len(words := _content_words(text)) < 2:
        return None
    a, b = sorted(random.sample(words, 2), key=re.Match.start)
    return text[: a.start()] + b[0] + text[a.end() : b.start()] + a[0] + text[b.end() :]


def _drop_clause(text: str, random: Random) -> str | None:
    if not (cuts := list(_CLAUSE.finditer(text))):
        return None
    cut = random.choice(cuts)
    return random.choice([text[: cut.start()], text[cut.end() :]]).strip()


def _abridge(text: str, random: Random) -> str:
    """Drop some function words and the punctuation, as headlines and messages do."""
    words = re.findall(r"[\w']+", text.lower())
    return " ".join(each for each in words if each not in STOP_WORDS or random.random() < 0.5)


_EDITS: dict[Callable[[str, Random], str | None], float] = {
    **{rule.apply: 1.0 for rule in (*CHANGES, *PARAPHRASES)},
    _replacing(_synonyms): 3.0,
    _replacing(lambda word: load_paraphrases().get(word, ())): 3.0,
    _replacing(lambda word: sorted(load_wordnet().antonyms(word))): 2.0,
    _replacing(_siblings): 1.5,
    _swap_words: 0.7,
    _drop_clause: 2.0,
    _abridge: 1.0,
}

"""A sentence is a text with its analyses, each made on first use and then kept."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from sts.text.frozen.normalise import normalise
from sts.text.frozen.words import split_cased_words, split_words, stem, without_stop_words
from sts.text.parsing import Parse, parse_texts

# Part of every feature's cache key. Raise it when a change in this package changes any analysis.
ANALYSIS_VERSION = 1


class Sentence:
    """A sentence is what a feature group sees of one text.

    Attributes:
        raw: The text as it was given.
        text: The normalised text, from which all else is derived.
    """

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.text = normalise(raw)

    def __repr__(self) -> str:
        return f"Sentence({self.raw!r})"

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words are lower-cased, without punctuation. Only an empty text has none."""
        return split_words(self.text)

    @cached_property
    def stems(self) -> tuple[str, ...]:
        """The stems are the Snowball stems of `words`."""
        return tuple(map(stem, self.words))

    @cached_property
    def content_words(self) -> tuple[str, ...]:
        """The content words are those that are not stop words. There may be none."""
        return without_stop_words(self.words)

    @cached_property
    def content_stems(self) -> tuple[str, ...]:
        """The content stems are the stems of `content_words`."""
        return tuple(map(stem, self.content_words))

    def terms(self, stem: bool, keep_stop_words: bool) -> tuple[str, ...]:
        """Return the words or stems that the settings ask for. Stop words alone are kept."""
        if keep_stop_words or not self.content_words:
            return self.stems if stem else self.words
        return self.content_stems if stem else self.content_words

    @cached_property
    def initials(self) -> str:
        """The initials are the first letter of each content word."""
        return "".join(word[0] for word in self.content_words)

    @cached_property
    def cased_words(self) -> list[str]:
        """The cased words are as written, among the marks that a capital may follow."""
        return split_cased_words(self.text)

    @cached_property
    def tokens(self) -> Parse:
        """The tokens are spaCy's, with punctuation. A group that reads them sets `needs_parse`."""
        return parse_texts([self.text])[self.text]


SentencePair: TypeAlias = tuple[Sentence, Sentence]


def analyse(pairs: Sequence[tuple[str, str]], parse: bool = False) -> list[SentencePair]:
    """Turn pairs of strings into pairs of sentences, one object for each distinct string."""
    sentences = {raw: Sentence(raw) for raw in dict.fromkeys(chain.from_iterable(pairs))}
    if parse:
        parses = parse_texts([sentence.text for sentence in sentences.values()])
        for sentence in sentences.values():
            sentence.tokens = parses[sentence.text]
    return [(sentences[first], sentences[second]) for first, second in pairs]

"""Defines the parts of an explanation: matched words and passages, sentences and claims."""

from dataclasses import dataclass, field

from sts.verdict.marks import Piece


@dataclass(frozen=True)
class AlignedWord:
    """Tells which word of the other text a word matches.

    Attributes:
        word: The word.
        partner: The position of its match among the other text's words, or None.
        kind: `soft` for an encoder's closest word; METEOR's stage (`exact`, `stem`, `synonym` or
            `paraphrase`); or None without a match.
        similarity: The cosine of a soft match, 1 for any other match, and 0 without one.
    """

    word: str
    partner: int | None
    kind: str | None
    similarity: float


@dataclass(frozen=True)
class Alignment:
    """Lists the words of both texts, each with its match.

    Attributes:
        method: `soft` if the model's encoder found the matches, or else `meteor`. For long texts
            it is `passages`, and no words are listed.
        first: The words of the first text, in order.
        second: The words of the second text, in order.
    """

    method: str
    first: list[AlignedWord]
    second: list[AlignedWord]


@dataclass(frozen=True)
class MatchedPassage:
    """Tells which part of the other text a passage of a long text matches.

    Attributes:
        side: 0 for a passage of the first text, and 1 for one of the second.
        text: The passage.
        counterpart: The closest sentences of the other text, or None if they say something else.
        share: The passage's share of both texts' length.
        score: Its score with those sentences.
    """

    side: int
    text: str
    counterpart: str | None
    share: float
    score: float


@dataclass(frozen=True)
class Claim:
    """Tells how far an answer states one clause of the reference.

    Attributes:
        text: The clause.
        evidence: The clauses of the answer that speak of it.
        share: Its share of the reference, by how much its words tell.
        coverage: How much of it the answer states, from 0 to 1.
        missing: Its words and phrases that have no match in the answer.
        contradictions: What speaks against it, such as `not` or `rises / falls`.
    """

    text: str
    evidence: str
    share: float
    coverage: float
    missing: list[str]
    contradictions: list[str]


@dataclass(frozen=True)
class Excerpt:
    """Holds a sentence of one text, or the several that answer to one sentence of the other.

    Attributes:
        number: Its number among the sentences of its text, counted from 1.
        text: The sentence, as it is written.
        pieces: The stretches of `text`, each with whether the other version differs there.
    """

    number: int
    text: str
    pieces: list[Piece]


@dataclass(frozen=True)
class ComparedSentence:
    """Tells what became of one sentence from the first text to the second.

    Attributes:
        change: `unchanged`, apart from spaces and typography; `renumbered` if only its number as a
            clause differs; `reworded` if it has mostly other words, which the model finds similar,
            and no detail differs; `changed` otherwise; or `deleted` or `added`.
        is_moved: Whether it stands in another place among the other sentences.
        first: The sentence in the first text, or None if it was added.
        second: The sentence in the second text, or None if it was deleted.
        details: The swaps, negations, numbers, names and such that differ, each in a few words.
            For a reworded sentence, it holds a caution.
    """

    change: str
    is_moved: bool
    first: Excerpt | None
    second: Excerpt | None
    details: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[str]:
        """Return all that happened to the sentence, such as `moved` and `changed`."""
        found = ["moved", self.change] if self.is_moved else [self.change]
        return [each for each in found if each != "unchanged"]

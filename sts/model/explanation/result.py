"""Defines an explanation and its parts."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sts.data.pairs import Pair, Scale
from sts.model.lookup import edition_note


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


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Shows why two texts got their score.

    The `baseline`, the `contributions` and the `adjustments` add up to the `score`.

    Attributes:
        texts: The two texts.
        score: Their score, as `Model.predict` gives it.
        scale: The lowest and the highest score of the model.
        decision: The answer of a yes/no model, or None for any other.
        baseline: The mean prediction for typical training pairs.
        contributions: The Shapley value of each feature group, the largest in size first. Groups
            that measure much the same share the credit.
        adjustments: What `clipping` to the scale, or the rule for `identical texts` or an
            `empty text`, changed. A `missing text` makes the score NaN. For long texts, the
            contributions are those of the passages' mean features, and `passages` is the rest.
        alignment: The words of the two texts that match. It is empty if there are `passages`.
        differences: For each kind of detail, such as `numbers` or `negations`, those that only the
            first text has and those that only the second has.
        interval: The bounds of the score's 90% interval, or None if the model has no intervals.
        edition: The edition of the ready model that gave the score, as `Model.edition`.
        start_edition: That on which the model was trained, as `Model.start_edition`.
        passages: For long texts, the passages of both, each with its match.
        coverage: If it was asked for, how much of the second text the first states, from 0 to 1.
        claims: The clauses of the second text from which that comes, with what is missing.
    """

    texts: Pair
    score: float
    scale: Scale
    decision: bool | None
    baseline: float
    contributions: dict[str, float]
    adjustments: dict[str, float]
    alignment: Alignment
    differences: dict[str, tuple[list[str], list[str]]]
    interval: tuple[float, float] | None = None
    edition: str | None = None
    start_edition: str | None = None
    passages: list[MatchedPassage] = field(default_factory=list)
    coverage: float | None = None
    claims: list[Claim] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        """Return the attributes as nested dictionaries and lists, ready for `json.dumps`."""
        return asdict(self)

    def as_html(self) -> str:
        """Return the explanation as one self-contained web page."""
        from jinja2 import Environment, PackageLoader, StrictUndefined

        templates = Environment(
            loader=PackageLoader("sts.model.explanation"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        terms = self.contributions | self.adjustments
        widest = max(map(abs, terms.values())) or 1.0
        page = templates.get_template("explanation.html").render(
            explanation=self, terms=terms, widest=widest, note=edition_note(self)
        )
        # A command line in another encoding leaves surrogates, which no file can hold.
        return page.encode(errors="replace").decode()

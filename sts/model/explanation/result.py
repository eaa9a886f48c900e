"""Defines an explanation, and writes it as JSON or as a page."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sts.data.pairs import Pair, Scale
from sts.model.explanation.folding import folded
from sts.model.explanation.parts import Alignment, Claim, ComparedSentence, MatchedPassage
from sts.model.lookup import edition_note
from sts.verdict.marks import marked


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Shows why two texts got their score.

    The `baseline`, the `contributions` and the `adjustments` add up to the `score`.

    Attributes:
        texts: The two texts.
        score: Their score, as `Model.predict` gives it.
        scale: The lowest and the highest score of the model.
        summary: What the score means, the verdict and the main reasons, in plain sentences.
        verdict: `same`, `doubtful` or `different`, as `Model.verdict` gives it. It is None if a
            text is missing.
        differs: What conflicts, as `Model.verdict` gives it.
        decision: The answer of a yes/no model, or None for any other.
        baseline: The mean prediction for typical training pairs.
        contributions: The Shapley value of each feature group, the largest in size first. Groups
            that measure much the same share the credit.
        adjustments: What `clipping` to the scale, or the rule for `identical texts` or an
            `empty text`, changed. A `missing text` makes the score NaN. For long texts, the
            contributions are those of the passages' mean features, `topic` is what the texts are
            about as wholes, and `passages` is the rest.
        labels: A few plain words for each of the contributions and adjustments.
        sentences: If a text has over two sentences or about 70 words, what became of each
            sentence, in the second text's order.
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
    summary: str
    verdict: str | None
    differs: str
    decision: bool | None
    baseline: float
    contributions: dict[str, float]
    adjustments: dict[str, float]
    labels: dict[str, str]
    sentences: list[ComparedSentence]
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

        from sts.text.differences import in_phrases

        templates = Environment(
            loader=PackageLoader("sts.model.explanation"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = templates.get_template("explanation.html").render(
            explanation=self,
            terms=self.contributions | self.adjustments,
            sections=folded(self.sentences),
            details=in_phrases(self.differences, self.texts),
            marked=marked,
            note=edition_note(self),
        )
        # A command line in another encoding leaves surrogates, which no file can hold.
        return page.encode(errors="replace").decode()

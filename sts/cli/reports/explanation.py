"""Prints an explanation for a reader: the summary first, and then the evidence."""

import shutil
import textwrap
from collections.abc import Sequence

from sts.cli.output import print_table
from sts.model.explanation import Explanation
from sts.model.explanation.folding import folded
from sts.model.explanation.parts import AlignedWord, ComparedSentence, Excerpt
from sts.model.lookup import edition_note
from sts.text.differences import in_phrases
from sts.text.display import printable

_WIDEST_CELL, _WIDEST_LINE = 64, 100


def print_explanation(explanation: Explanation) -> None:
    """Print the summary, the comparison of long texts, the terms of the score and the details."""
    print(f"Similarity {explanation.score:z.2f} on the scale {explanation.scale}\n")
    _print_wrapped(explanation.summary)
    if explanation.sentences:
        _print_sentences(explanation.sentences)
    _print_terms(explanation)
    if differences := in_phrases(explanation.differences, explanation.texts):
        print()
        details = ((kind, *map(", ".join, sides)) for kind, sides in differences.items())
        print_table(("differs", "only in the first", "only in the second"), details, text_columns=3)
    if not explanation.sentences and (explanation.alignment.first or explanation.alignment.second):
        print()
        _print_words(explanation)
    if explanation.coverage is not None:
        _print_claims(explanation)
    bounds = explanation.interval
    notes = [bounds and f"The 90% interval is {bounds[0]:.2f} to {bounds[1]:.2f}."]
    if said := " ".join(filter(None, [*notes, edition_note(explanation)])):
        print(f"\n{said}")


def _print_wrapped(text: str, label: str = "") -> None:
    width = min(_WIDEST_LINE, shutil.get_terminal_size((_WIDEST_LINE, 0)).columns)
    wrapper = textwrap.TextWrapper(
        max(width, 2 * len(label)), label, " " * len(label), break_on_hyphens=False
    )
    print(wrapper.fill(printable(" ".join(text.split()))))


def _print_sentences(sentences: Sequence[ComparedSentence]) -> None:
    for fold, rows in folded(sentences):
        if fold:
            print(f"\n({fold})")
            continue
        for row in rows:
            heading = " and ".join(row.changes).capitalize()
            print()
            _print_wrapped(f"{heading} ({'; '.join(row.details)})" if row.details else heading)
            for side, excerpt in (("first", row.first), ("second", row.second)):
                if excerpt:
                    text = _with_marks(excerpt) if row.first and row.second else excerpt.text
                    _print_wrapped(text, f"  {side:<6} {excerpt.number:>3}  ")


def _with_marks(excerpt: Excerpt) -> str:
    return "".join(f"[[{text}]]" if is_marked else text for text, is_marked in excerpt.pieces)


def _print_terms(explanation: Explanation) -> None:
    terms = explanation.contributions | explanation.adjustments
    rows = [
        ("A typical pair", "baseline", f"{explanation.baseline:.3f}"),
        *((explanation.labels[name], name, f"{value:+z.3f}") for name, value in terms.items()),
        ("The score", "", f"{explanation.score:.3f}"),
    ]
    print()
    print_table(("what makes the score", "term", "adds"), rows, text_columns=2)


def _print_claims(explanation: Explanation) -> None:
    print(f"\nCoverage {explanation.coverage:.2f} of the second text by the first\n")
    rows = (
        (
            _opening(each.text),
            ", ".join(each.missing),
            ", ".join(each.contradictions),
            f"{each.coverage:.2f}",
        )
        for each in explanation.claims
    )
    print_table(("claim", "missing", "contradicted by", "covered"), rows, text_columns=3)


def _print_words(explanation: Explanation) -> None:
    first, second = explanation.alignment.first, explanation.alignment.second
    words = [(word.word, _partner(word, second), _match(word)) for word in first]
    shown = {word.partner for word in first}
    words += [
        (_partner(word, first), word.word, _match(word))
        for position, word in enumerate(second)
        if position not in shown
    ]
    print_table(("first", "second", "match"), words, text_columns=3)


def _opening(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _WIDEST_CELL else f"{line[: _WIDEST_CELL - 3]}..."


def _partner(word: AlignedWord, others: list[AlignedWord]) -> str:
    return "" if word.partner is None else others[word.partner].word


def _match(word: AlignedWord) -> str:
    return f"{word.similarity:.2f}" if word.kind == "soft" else word.kind or "none"

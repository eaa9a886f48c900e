"""`sts explain` shows why two texts get their score."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from sts.cli.options import add_length_option, add_model_option, length_limit
from sts.errors import ConfigError
from sts.loading import load_for_texts
from sts.model.lookup import edition_note

if TYPE_CHECKING:
    from sts.model.explanation.result import AlignedWord, Explanation

log = logging.getLogger(__name__)

_WIDEST_CELL = 64


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    page = options.html and options.html.expanduser()
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise ConfigError(f"--html must be a file that ends in .html, and {page} is not.")
    model = load_for_texts(options.model, options.texts, length_limit(options))
    first, second = options.texts
    explanation = model.explain(first, second, coverage=options.coverage)

    from sts.cli.output import print_json
    from sts.storage.atomic import write_text

    if page:
        write_text(page, explanation.as_html())
        log.info("Wrote %s", page)
    if options.json:
        print_json(explanation.as_json())
    else:
        _print(explanation)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts explain",
        description="Show why two texts get their score: what each group of measures adds, which "
        "words or passages match, and which numbers, units, names, symbols and negations "
        "differ.",
        epilog='example: sts explain "3 people were hurt." "30 people were injured."',
    )
    parser.add_argument("texts", nargs=2, metavar="TEXT")
    add_model_option(parser)
    parser.add_argument(
        "--coverage",
        action="store_true",
        help="take the second text for a reference, and list what the first leaves out of it",
    )
    parser.add_argument("--json", action="store_true", help="print the explanation as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write it as a web page")
    add_length_option(parser)
    return parser


def _print(explanation: "Explanation") -> None:
    from sts.cli.output import print_table

    answer = {None: "", True: ", which means yes", False: ", which means no"}[explanation.decision]
    print(f"Similarity {explanation.score:.2f} on the scale {explanation.scale}{answer}\n")
    terms = explanation.contributions | explanation.adjustments
    rows = [
        ("baseline", f"{explanation.baseline:.3f}"),
        *((name, f"{value:+.3f}") for name, value in terms.items()),
        ("score", f"{explanation.score:.3f}"),
    ]
    print_table(("term", "adds"), rows)
    print()
    if differences := explanation.differences:
        details = ((kind, *map(", ".join, sides)) for kind, sides in differences.items())
        print_table(("differs", "only in the first", "only in the second"), details, text_columns=3)
    else:
        print("No number, date, name, negation, quotation, unit or symbol differs.")
    print()
    (_print_passages if explanation.passages else _print_words)(explanation)
    if explanation.coverage is not None:
        _print_claims(explanation)
    bounds = explanation.interval
    notes = [bounds and f"The 90% interval is {bounds[0]:.2f} to {bounds[1]:.2f}."]
    if said := " ".join(filter(None, [*notes, edition_note(explanation)])):
        print(f"\n{said}")


def _print_passages(explanation: "Explanation") -> None:
    from sts.cli.output import print_table

    rows = (
        (
            ("first", "second")[each.side],
            _opening(each.text),
            "(no counterpart)" if each.counterpart is None else _opening(each.counterpart),
            f"{each.score:.2f}",
        )
        for each in explanation.passages
    )
    print_table(("text", "passage", "in the other text", "score"), rows, text_columns=3)


def _print_claims(explanation: "Explanation") -> None:
    from sts.cli.output import print_table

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


def _print_words(explanation: "Explanation") -> None:
    from sts.cli.output import print_table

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


def _partner(word: "AlignedWord", others: list["AlignedWord"]) -> str:
    return "" if word.partner is None else others[word.partner].word


def _match(word: "AlignedWord") -> str:
    return f"{word.similarity:.2f}" if word.kind == "soft" else word.kind or "none"

"""`sts explain` shows why two texts get their score."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from sts.cli.options import add_length_option, add_model_option
from sts.errors import ConfigError
from sts.model.lookup import edition_note
from sts.workflows.inputs import load_for_texts

if TYPE_CHECKING:
    from sts.model.explanation import AlignedWord, Explanation

log = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    page = options.html and options.html.expanduser()
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise ConfigError(f"--html must be a file that ends in .html, and {page} is not.")
    model = load_for_texts(options.model, options.texts, options.max_characters)
    explanation = model.explain(*options.texts)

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
        "words match, and which numbers, units, names, symbols and negations differ.",
        epilog='example: sts explain "3 people were hurt." "30 people were injured."',
    )
    parser.add_argument("texts", nargs=2, metavar="TEXT")
    add_model_option(parser)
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
    first, second = explanation.alignment.first, explanation.alignment.second
    words = [(word.word, _partner(word, second), _match(word)) for word in first]
    shown = {word.partner for word in first}
    words += [
        (_partner(word, first), word.word, _match(word))
        for position, word in enumerate(second)
        if position not in shown
    ]
    print_table(("first", "second", "match"), words, text_columns=3)
    bounds = explanation.interval
    notes = [bounds and f"The 90% interval is {bounds[0]:.2f} to {bounds[1]:.2f}."]
    if said := " ".join(filter(None, [*notes, edition_note(explanation)])):
        print(f"\n{said}")


def _partner(word: "AlignedWord", others: list["AlignedWord"]) -> str:
    return "" if word.partner is None else others[word.partner].word


def _match(word: "AlignedWord") -> str:
    return f"{word.similarity:.2f}" if word.kind == "soft" else word.kind or "none"

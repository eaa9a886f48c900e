"""Builds the Wikipedia concept corpus from its upstream form: the output of WikiExtractor."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_OPENING = re.compile(r'<doc id="(\d+)" url="[^"]*" title="(.*)">')
_FEWEST_WORDS = 100
_ENOUGH_WORDS = 1000


def build_corpus(parts: Sequence[Path], target: Path) -> None:
    """Write the articles of all parts to `target` as JSON Lines."""
    with target.open("w", encoding="utf-8", newline="\n") as corpus:
        for part in parts:
            with part.open(encoding="utf-8", newline="\n") as lines:
                for article in articles(lines):
                    corpus.write(json.dumps(article, ensure_ascii=False) + "\n")


def articles(lines: Iterable[str]) -> Iterator[dict[str, int | str]]:
    """Yield the articles of 100 words or more, each cut after the paragraph that reaches 1,000."""
    remaining = (line.strip() for line in lines)
    for line in remaining:
        if not (opening := _OPENING.fullmatch(line)):
            continue
        next(remaining, None)  # The title again.
        paragraphs, words = [], 0
        for paragraph in remaining:
            if paragraph == "</doc>":
                break
            if paragraph and words < _ENOUGH_WORDS:
                paragraphs.append(paragraph)
                words += len(paragraph.split())
        if words >= _FEWEST_WORDS:
            title = html.unescape(opening[2])
            yield {"id": int(opening[1]), "title": title, "text": "\n".join(paragraphs)}

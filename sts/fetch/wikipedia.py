"""Builds the Wikipedia concept corpus from its upstream form: the output of WikiExtractor."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sts.fetch.resource import PinnedFile, Source
from sts.progress import track

_OPENING = re.compile(r'<doc id="(\d+)" url="[^"]*" title="(.*)">')
_FEWEST_WORDS = 100
_ENOUGH_WORDS = 1000


def build_corpus(base_url: str, parts: Mapping[str, str], name: str, folder: Path) -> None:
    """Download the parts (path: SHA-256) one at a time, and write their articles as JSON Lines."""
    from sts.fetch.download import download

    with (folder / name).open("w", encoding="utf-8", newline="\n") as corpus:
        for path, sha256 in track(parts.items(), "Downloading Wikipedia", len(parts)):
            source = Source(f"{base_url}/{path}")
            download(source.location, {None: PinnedFile("part", sha256, source, source)}, folder)
            with (folder / "part").open(encoding="utf-8", newline="\n") as lines:
                for article in articles(lines):
                    corpus.write(json.dumps(article, ensure_ascii=False) + "\n")
            (folder / "part").unlink()


def articles(lines: Iterable[str]) -> Iterator[dict[str, int | str]]:
    """The articles of 100 words or more, each cut after the paragraph that reaches 1,000."""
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
            yield {"id": int(opening[1]), "title": opening[2], "text": "\n".join(paragraphs)}

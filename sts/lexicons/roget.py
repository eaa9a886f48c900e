"""Parses the 1911 Roget's Thesaurus, and compiles it once into arrays."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sts.arrays import Ints
from sts.fetch.lookup import checksum, fetch
from sts.storage.cache_folders import cached_folder
from sts.storage.npy import map_array

log = logging.getLogger(__name__)

ROGET_RESOURCE = "roget"
_FORMAT_VERSION = 1

# From the bottom up. The entry itself is the ninth level, below all of these.
LEVELS = (
    "semicolon_group",
    "paragraph",
    "part_of_speech",
    "head",
    "head_group",
    "subsection",
    "section",
    "class",
)
PARTS_OF_SPEECH = ("N", "V", "Adj", "Adv", "Int", "Phr")

_HEAD = re.compile(r"\d+[a-z]?\.? .*?--\s+", re.DOTALL)
_SUBSECTION = re.compile(r"\d+\. ")
_DIVISION = re.compile(r"^DIVISION .*\n.*", re.MULTILINE)
_PARAGRAPH_START = re.compile(rf"^(?:({'|'.join(PARTS_OF_SPEECH)})\.\s| {{5}})", re.MULTILINE)
_TABLE_ROW = re.compile("<tr>", re.IGNORECASE)
_HEAD_ANCHOR = re.compile(r'<a name = "[\d.]+">#')
# Notes in any brackets, and the marks of obsolete words, accents, exclamations and quotations.
_NOTES = re.compile(r'\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)|[\^_=!?"]')
# `&c 494`, `&c adj.`, and the head number that follows a note: `screen (opening) 260`.
_REFERENCES = re.compile(r"&c\b\.?(?:\s*(?:n|v|adj|adv)\s?\.)?|\b\d+(?:\.\d|[a-z])?\b", re.I)
_ENTRY_END = re.compile(r"[,:]|\.\.|(?<=[a-z]{4})\.")


class Entry(NamedTuple):
    """Lists a phrase in one place. `path` is its node, from 0, at each of `LEVELS`."""

    text: str
    pos: str
    path: tuple[int, ...]


def entry_key(phrase: str) -> str:
    """Return the spelling under which a phrase is listed: lower case, with spaces for hyphens."""
    return " ".join(phrase.lower().replace("-", " ").split())


def read_entries(text: str, html: str) -> Iterator[Entry]:
    """Yield the entries of the plain-text edition. The HTML edition tells how heads group."""
    head_groups = _head_groups(html)
    current = dict.fromkeys(LEVELS, -1)
    for block in _blocks(text):
        if block.startswith("CLASS"):
            current["class"] += 1
        elif block.startswith("SECTION"):
            current["section"] += 1
            current["subsection"] += 1
            subsection_is_empty = True
        elif heading := _HEAD.match(block):
            current["head"] += 1
            current["head_group"] = head_groups[current["head"]]
            subsection_is_empty = False
            yield from _read_head(block[heading.end() :], current)
        elif _SUBSECTION.match(block) and not subsection_is_empty:
            current["subsection"] += 1


def _blocks(text: str) -> list[str]:
    body = text[text.index("\nCLASS I\n") : text.index("End of of E-Thesaurus")]
    # Two division headings cling to the head before them. Divisions are no level of ours.
    return [block.strip() for block in re.split(r"\n\s*\n", _DIVISION.sub("", body))]


def _head_groups(html: str) -> list[int]:
    """Return each head's group. The HTML sets opposites side by side, so a table row is one."""
    sizes = [len(_HEAD_ANCHOR.findall(row)) for row in _TABLE_ROW.split(html)]
    return [group for group, size in enumerate(filter(None, sizes)) for _ in range(size)]


def _read_head(body: str, current: dict[str, int]) -> Iterator[Entry]:
    """Yield the entries of one head, and advance the three lowest levels of `current`."""
    # Notes go first, as some run on into an indented line, which then starts no paragraph.
    _, *parts = _PARAGRAPH_START.split(_NOTES.sub("", body))
    for label, paragraph in zip(parts[::2], parts[1::2], strict=True):
        if label:
            pos = label
            current["part_of_speech"] += 1
        current["paragraph"] += 1
        for group in _REFERENCES.sub(",", paragraph).split(";"):
            phrases = (entry_key(phrase).strip(". ") for phrase in _ENTRY_END.split(group))
            if entries := [phrase for phrase in dict.fromkeys(phrases) if phrase]:
                current["semicolon_group"] += 1
                path = tuple(current.values())
                yield from (Entry(entry, pos, path) for entry in entries)


class Thesaurus:
    """Finds the numbered entries of a phrase, which has one for each place where it is listed.

    Attributes:
        paths: A row for each entry, with its node at each level from semicolon group up to class.
    """

    def __init__(self, folder: Path) -> None:
        self.paths = map_array(folder, "paths")
        self._pos_codes = map_array(folder, "pos")
        self._starts = map_array(folder, "starts")
        phrases = (folder / "phrases.txt").read_text(encoding="utf-8").split("\n")
        self._rows = dict(zip(phrases, range(len(phrases)), strict=True))

    def __contains__(self, phrase: str) -> bool:
        return phrase in self._rows

    def entries(self, phrase: str, pos: str | None = None) -> Ints:
        """Return the entries of a phrase that is spelt by `entry_key`, such as its "N" ones."""
        row = self._rows.get(phrase)
        if row is None:
            return np.arange(0)
        entries = np.arange(self._starts[row], self._starts[row + 1])
        return entries[self._pos_codes[entries] == PARTS_OF_SPEECH.index(pos)] if pos else entries


@cache
def load_roget() -> Thesaurus:
    """Return the thesaurus, which is fetched and compiled at first use."""
    key = {"format": _FORMAT_VERSION, "source": checksum(ROGET_RESOURCE)}
    return Thesaurus(cached_folder("roget-compiled", key, _build))


def _build(folder: Path) -> None:
    source = fetch(ROGET_RESOURCE)
    log.info("Compiling Roget's Thesaurus (5 MB). This happens once.")
    text, html = (
        (source / name).read_text(encoding="latin-1")
        for name in ("10681-body.txt", "10681-h-body-pos.htm")
    )
    entries = sorted(read_entries(text, html))
    counts = Counter(entry.text for entry in entries)
    (folder / "phrases.txt").write_text("\n".join(counts), encoding="utf-8")
    np.save(folder / "starts.npy", np.cumsum([0, *counts.values()], dtype=np.int32))
    np.save(folder / "paths.npy", np.array([entry.path for entry in entries], np.int32))
    codes = [PARTS_OF_SPEECH.index(entry.pos) for entry in entries]
    np.save(folder / "pos.npy", np.array(codes, np.int8))

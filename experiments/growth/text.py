"""Generates seeded text that never repeats itself, and whose vocabulary keeps growing."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from wordfreq import get_frequency_dict

from sts.arrays import Ints

_SYLLABLES = np.array([c + v for c in "bdfghjklmnprstvz" for v in "aeiou"], dtype=object)
# Invented words follow a power law without end, so their number grows as the text's to the 0.625.
_INVENTED_SHARE = 0.06
_INVENTED_OFFSET = 10_000
_INVENTED_TAIL = 0.6
_ENGLISH_SLOTS = 2**20
_WORDS_AT_ONCE = 200_000
_LONGEST_TEXT = 24
# Their mean is that of the built-in Wikipedia corpus.
_ARTICLE_WORDS = 100, 1646

_DUMP_START = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">
<siteinfo><sitename>Generated</sitename></siteinfo>
"""
_PAGE = """<page><title>{title}</title><ns>0</ns><id>{id}</id><revision><text xml:space="preserve">
{{{{Infobox|name={title}}}}}
'''{title}''' [[{link}]] {lead}&lt;ref&gt;{title}&lt;/ref&gt;

== {heading} ==
{body}
[[Category:{heading}]]</text></revision></page>
"""


class Text:
    """Draws English words at their real frequencies, mixed with invented ones, in no order."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        english = get_frequency_dict("en", "small")
        words = sorted(word for word in english if word.isascii() and word.isalpha())
        shares = np.array([english[word] for word in words])
        slots = np.rint(shares / shares.sum() * _ENGLISH_SLOTS).astype(int)
        self._english = np.repeat(np.array(words, dtype=object), slots)

    def pairs(self, count: int) -> Iterator[tuple[str, str, float]]:
        """Draw a text, an edit of it, and a noisy score from 0 to 5 for the share of words kept."""
        most = _WORDS_AT_ONCE // (2 * _LONGEST_TEXT)
        for start in range(0, count, most):
            yield from self._some_pairs(min(most, count - start))

    def articles(self, count: int) -> Iterator[list[str]]:
        """Draw the words of each text, some with a comma or full stop."""
        most = _WORDS_AT_ONCE // _ARTICLE_WORDS[1]
        for start in range(0, count, most):
            ends = self._random.integers(*_ARTICLE_WORDS, min(most, count - start)).cumsum()
            words = self._words(int(ends[-1]))
            for mark in ",.":
                words[self._random.integers(len(words), size=len(words) // 20)] += mark
            yield from (words[first:end].tolist() for first, end in pairwise([0, *ends]))

    def _some_pairs(self, count: int) -> Iterator[tuple[str, str, float]]:
        random = self._random
        firsts, others = self._words(2 * count * _LONGEST_TEXT).reshape(2, count, _LONGEST_TEXT)
        likeness = random.random(count)
        seconds = np.where(random.random(firsts.shape) < likeness[:, None], firsts, others)
        scores = np.clip(5 * likeness + random.normal(0, 0.5, count), 0, 5).round(2)
        lengths = random.integers(8, _LONGEST_TEXT - 6, count)
        # Never as long as the first, and so never the same; and with its two parts swapped.
        other_lengths = lengths + random.choice([-2, -1, 1, 2], size=count)
        cuts = random.integers(other_lengths)
        columns: list[Any] = [firsts, seconds, lengths, other_lengths, cuts, scores]
        for first, second, length, other_length, cut, score in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            edit = second[cut:other_length] + second[:cut]
            yield _sentence(first[:length]), _sentence(edit), score

    def _words(self, count: int) -> NDArray[Any]:
        words = self._english[self._random.integers(len(self._english), size=count)]
        places = self._random.integers(count, size=round(count * _INVENTED_SHARE))
        ranks = _INVENTED_OFFSET * (1 + self._random.pareto(_INVENTED_TAIL, len(places)))
        words[places] = _spell((ranks % 1e12).astype(np.int64))
        return words


def write_pairs(path: Path, count: int, seed: int) -> int:
    """Write labelled pairs with tabs between them. Returns the number of distinct words."""
    words: set[str] = set()
    with path.open("w", encoding="utf-8") as file:
        file.write("sentence1\tsentence2\tscore\n")
        for first, second, score in Text(seed).pairs(count):
            file.write(f"{first}\t{second}\t{score}\n")
            words.update(f"{first[:-1]} {second[:-1]}".lower().split())
    return len(words)


def write_dump(path: Path, count: int, seed: int) -> int:
    """Write articles as a MediaWiki export, with a little markup. Returns the number of words."""
    total = 0
    with path.open("w", encoding="utf-8") as file:
        file.write(_DUMP_START)
        for number, words in enumerate(Text(seed).articles(count), start=1):
            parts = dict(zip(("title", "link", "heading"), words, strict=False))
            lead, body = " ".join(words[3:50]), " ".join(words[50:])
            file.write(_PAGE.format(id=number, lead=lead, body=body, **parts))
            total += len(words)
        file.write("</mediawiki>\n")
    return total


def _sentence(words: list[str]) -> str:
    return " ".join(words).capitalize() + "."


def _spell(numbers: Ints) -> NDArray[Any]:
    """Spell each number with a syllable for each digit."""
    rest, digits = np.divmod(numbers, len(_SYLLABLES))
    words = _SYLLABLES[digits]
    if rest.any():
        words[rest > 0] += _spell(rest[rest > 0])
    return words

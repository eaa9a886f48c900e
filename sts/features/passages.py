"""Turns a pair of long texts into pairs of passages, so that every part of both counts.

Each sentence is matched with the closest one in the other text, wherever that stands. Neighbouring
sentences then form a passage, and their matches its counterpart. The pair's score is the mean over
all passages, each weighted by its length.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.pairs import Pair
from sts.parallel.executor import chunked
from sts.text.frozen.normalise import normalise
from sts.text.frozen.passages import is_longer, length, split_sentences

# Gives each text a row of length 1, in an array or a sparse matrix.
Vectorise: TypeAlias = Callable[[Sequence[str]], Any]

_ROWS_AT_ONCE = 256
# Where passages take over gradually, they count in full from this multiple of their length.
_END_OF_HANDOVER = 1.25


class Passage(NamedTuple):
    """Holds a part of one text (`side` 0 or 1), and the closest part of the other text."""

    side: int
    text: str
    counterpart: str
    share: float  # Of both texts' length.


@dataclass(frozen=True)
class SplitPairs:
    """Holds pairs in the form that feature groups get: each long pair is split into passages.

    Attributes:
        pairs: Each short pair, and the passages of each long one with their counterparts.
        shares: For each of them, its weight in the pair that it comes from.
        sizes: For each of the original pairs, how many it has become.
    """

    pairs: Sequence[Pair]
    shares: Floats
    sizes: Ints

    @property
    def owners(self) -> Ints:
        """Return, for each of `pairs`, the position of the pair that it comes from."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def is_split(self) -> bool:
        """Tell whether any pair was too long to be read whole."""
        return len(self.pairs) > len(self.sizes)

    def take(self, rows: Ints) -> tuple["SplitPairs", Ints]:
        """Select some of the original pairs. Also return the positions of their passages."""
        sizes = self.sizes[rows]
        own = np.repeat(self.sizes.cumsum()[rows] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        return SplitPairs([self.pairs[row] for row in own], self.shares[own], sizes), own

    def followed_by(self, other: "SplitPairs") -> "SplitPairs":
        shares, sizes = np.append(self.shares, other.shares), np.append(self.sizes, other.sizes)
        return SplitPairs([*self.pairs, *other.pairs], shares, sizes)

    def merge(self, values: Floats) -> Floats:
        """Return a row for each of the original pairs, from a row for each of `pairs`."""
        if not self.is_split:
            return values
        return np.add.reduceat((values.T * self.shares).T, self.sizes.cumsum() - self.sizes)


def split_pairs(
    pairs: Sequence[Pair], most: int | None, vectorise: Vectorise, gradually: bool = False
) -> SplitPairs:
    """Split the pairs that have a text of more than `most` pieces, or none if that is None.

    If passages take over `gradually`, a pair that is only a little longer is also read whole.
    """
    read = _whole_and_passages if gradually else passages_of
    split = (
        (row, read(pair, most, vectorise))
        for row, pair in enumerate(pairs)
        if most and (len(pair[0]) > most or len(pair[1]) > most)  # This settles most pairs at once.
    )
    if not (long := {row: passages for row, passages in split if passages}):
        return SplitPairs(pairs, np.ones(len(pairs)), np.ones(len(pairs), dtype=int))
    # In an order that is the same when the texts swap places, so that sums round alike.
    parts = [
        sorted(long.get(row, [Passage(0, *pair, 1.0)]), key=lambda each: each[1:])
        for row, pair in enumerate(pairs)
    ]
    return SplitPairs(
        [(each.text, each.counterpart) for own in parts for each in own],
        np.array([each.share for own in parts for each in own]),
        np.array(list(map(len, parts))),
    )


def passages_of(pair: Pair, most: int, vectorise: Vectorise) -> list[Passage]:
    """Return the passages of both texts in order, or none if the pair is to be read whole."""
    if not (is_longer(pair[0], most) or is_longer(pair[1], most)):
        return []
    texts = [split_sentences(text, most) for text in pair]
    total = sum(length(sentence) for sentences in texts for sentence in sentences)
    matches = closest_sentences(texts[0], texts[1], vectorise)
    return [
        Passage(side, text, counterpart, length(text) / total)
        for side in (0, 1)
        for text, counterpart in _joined(texts[side], matches[side], most // 2)
    ]


def _whole_and_passages(pair: Pair, most: int, vectorise: Vectorise) -> list[Passage]:
    """Return the passages, and the whole pair with the share that it still has."""
    if not (passages := passages_of(pair, most, vectorise)):
        return []
    whole = float(np.interp(max(map(length, pair)) / most, (1, _END_OF_HANDOVER), (1, 0)))
    passages = [each._replace(share=each.share * (1 - whole)) for each in passages]
    return [*passages, Passage(0, min(pair), max(pair), whole)] if whole else passages


def closest_sentences(
    first: Sequence[str], second: Sequence[str], vectorise: Vectorise
) -> tuple[list[str], list[str]]:
    """Return, for each sentence of either text, the closest in the other, or else an empty one."""
    sides = [{normalise(each): each for each in sentences} for sentences in (first, second)]
    own = [sorted(sides[0].keys() - sides[1].keys()), sorted(sides[1].keys() - sides[0].keys())]
    texts = sorted(sides[0].keys() | sides[1].keys())
    row_of = {text: row for row, text in enumerate(texts)}
    vectors = vectorise(texts) if any(own) and all(sides) else None

    def matches(sentences: Sequence[str], unshared: list[str], other: dict[str, str]) -> list[str]:
        found = dict(other)
        if vectors is not None:
            choices = sorted(other)
            targets = vectors[[row_of[text] for text in choices]].T
            for block in chunked(unshared, _ROWS_AT_ONCE):
                best = np.ravel((vectors[[row_of[text] for text in block]] @ targets).argmax(1))
                found |= {text: other[choices[at]] for text, at in zip(block, best, strict=True)}
        return [found.get(normalise(each), "") for each in sentences]

    return matches(first, own[0], sides[1]), matches(second, own[1], sides[0])


def trigram_vectors(texts: Sequence[str]) -> Any:
    """Return each text's character trigrams as a sparse row, for models without an encoder."""
    from sklearn.feature_extraction.text import HashingVectorizer

    settings = {"analyzer": "char_wb", "ngram_range": (3, 3), "n_features": 1 << 16}
    return HashingVectorizer(**settings, alternate_sign=False, binary=True).transform(texts)


def _joined(sentences: Sequence[str], matches: Sequence[str], most: int) -> Iterator[Pair]:
    """Join neighbours while both sides stay short. Sentences that both texts share keep apart."""
    own: list[str] = []
    others: list[str] = []
    was_shared = False
    for sentence, match in zip(sentences, matches, strict=True):
        is_shared = normalise(sentence) == normalise(match)
        new = [match] * (is_shared or match not in others)
        is_full = any(sum(map(length, side)) > most for side in ([*own, sentence], others + new))
        if own and (is_full or is_shared != was_shared):
            yield " ".join(own), " ".join(others)
            own, others, new = [], [], [match]
        own, others, was_shared = [*own, sentence], others + new, is_shared
    if own:
        yield " ".join(own), " ".join(others)

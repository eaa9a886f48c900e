"""Relates words by short paths that seldom change direction (Hirst and St-Onge 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus
from sts.features.knowledge.senses import WordNetGroup
from sts.features.knowledge.word_match import Word
from sts.jit import kernel
from sts.lexicons.wordnet.database import Senses, load_wordnet
from sts.text.frozen.words import split_words

# A shared synset or one horizontal link is strong. Other paths weigh 8 - links - turns.
_STRONG, _MEDIUM = 16, 8
_MOST_LINKS = 5
DIRECTIONS = {
    "U": ("hypernym", "instance_hypernym", "meronym"),
    "D": ("hyponym", "instance_hyponym", "holonym", "cause", "entailment"),
    "H": ("also_see", "antonym", "attribute", "pertainym", "similar_to"),
}
# The allowed shapes of a path, with links in one direction run together, after the empty path.
_SHAPES = ("", "U", "D", "H", "UD", "UH", "DH", "HD", "UHD")


def _extend(shape: str, direction: str) -> int:
    longer = shape if shape.endswith(direction) else shape + direction
    return _SHAPES.index(longer) if longer in _SHAPES else 0


# The shape after one more link in each direction, or 0 where that is not allowed.
_NEXT_SHAPE = np.array([[_extend(shape, way) for way in DIRECTIONS] for shape in _SHAPES])
_TURNS = np.array([len(shape) - 1 for shape in _SHAPES])
_HORIZONTAL = _SHAPES.index("H")


@dataclass(eq=False, repr=False)
class HirstStOnge(WordNetGroup):
    """Gives the weight of the best path between two words, as a share of the strongest.

    Args:
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Hirst and St-Onge 1998"
    most_words = 300

    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = False

    def columns(self) -> Sequence[str]:
        return ("hirst_st_onge",)

    def relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        return np.maximum(_weights_from(first, second), _weights_from(second, first).T) / _STRONG

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        (scores,) = super().compare(first, second)
        # Any one link is strong between a word and a compound of it: `school`, `private school`.
        for row, column in np.argwhere(scores == (_MEDIUM - 1) / _STRONG):
            one, other = (set(split_words(lemma)) for lemma, _ in (first[row], second[column]))
            if one < other or other < one:
                scores[row, column] = 1.0
        return (scores,)


def _weights_from(sources: Sequence[Senses], targets: Sequence[Senses]) -> Floats:
    senses = np.concatenate(targets)
    reached = np.array([_search(np.array(source), *_graph())[senses] for source in sources])
    return np.maximum.reduceat(reached, np.cumsum([0, *map(len, targets[:-1])]), axis=1)


@cache
def _graph() -> tuple[Ints, Ints]:
    """Return a sparse table whose row `synset * 3 + direction` lists the synsets one link away."""
    wordnet = load_wordnet()
    links = [wordnet.links(*relations) for relations in DIRECTIONS.values()]
    rows = np.concatenate([sources * len(links) + way for way, (sources, _) in enumerate(links)])
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(len(wordnet) * len(links) + 1))
    return starts.astype(np.int32), np.concatenate([targets for _, targets in links])[order]


@kernel()
def _search(senses: Ints, starts: Ints, neighbours: Ints) -> Ints:
    """Return every synset's weight, breadth first over pairs of a synset and a path's shape."""
    shapes, directions = _NEXT_SHAPE.shape
    weights = np.zeros(len(starts) // directions, np.int8)
    shapes_seen = np.zeros(len(weights), np.uint16)
    queue = np.empty(len(weights) * shapes, np.int32)
    head = tail = 0
    for sense in senses:
        weights[sense], queue[tail] = _STRONG, sense * shapes
        tail += 1
    for links in range(1, _MOST_LINKS + 1):
        for state in queue[head:tail]:
            head += 1
            for way in range(directions):
                shape, row = _NEXT_SHAPE[state % shapes, way], state // shapes * directions + way
                if not shape:
                    continue
                is_strong = links == 1 and shape == _HORIZONTAL
                weight = _STRONG if is_strong else _MEDIUM - links - _TURNS[shape]
                for link in range(starts[row], starts[row + 1]):
                    synset = neighbours[link]
                    if not shapes_seen[synset] >> shape & 1:
                        shapes_seen[synset] |= 1 << shape
                        weights[synset] = max(weights[synset], weight)
                        queue[tail] = synset * shapes + shape
                        tail += 1
    return weights

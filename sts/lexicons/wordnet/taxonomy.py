"""Lists every synset's subsumers in WordNet's is-a hierarchy, and their information content.

Verbs have hundreds of top synsets, so a virtual root, numbered `len(wordnet)`, joins them.
Adjectives and adverbs have no hierarchy: each is subsumed by itself alone.
"""

import logging
import math
from functools import cache
from pathlib import Path

import numpy as np

from sts.arrays import Floats
from sts.fetch.lookup import checksum, fetch
from sts.lexicons.wordnet.compiler import PARTS_OF_SPEECH
from sts.lexicons.wordnet.database import load_wordnet, wordnet_key
from sts.storage.cache_folders import cached_folder
from sts.storage.npy import map_array, save_ragged

log = logging.getLogger(__name__)

IC_RESOURCE = "wordnet_ic"
IC_CORPORA = ("bnc", "brown", "semcor")
_FORMAT_VERSION = 1


class Taxonomy:
    """Holds the subsumers of each synset `s`, itself included, from `starts[s]` to `starts[s + 1]`.

    Attributes:
        steps: The fewest links up to each subsumer.
        depths: The nodes on the longest path from each synset to its root, both included.
    """

    def __init__(self, folder: Path) -> None:
        self.starts = map_array(folder, "subsumers_starts")
        self.subsumers = map_array(folder, "subsumers")
        self.steps = map_array(folder, "steps")
        self.depths = map_array(folder, "depths")
        self.is_verb = map_array(folder, "is_verb")


@cache
def load_taxonomy() -> Taxonomy:
    """Return the hierarchy, which is indexed at first use."""
    key = wordnet_key() | {"format": _FORMAT_VERSION}
    return Taxonomy(cached_folder("wordnet-taxonomy", key, _build_taxonomy))


@cache
def load_information_content(corpus: str) -> tuple[Floats, Floats]:
    """Return -ln p of each synset and the virtual root, and -ln p of a count of one beside it.

    A synset that the corpus never shows is taken to be half as frequent as its rarest parent or
    as a single occurrence, whichever is less. So its content is finite, and above its parents'.
    """
    key = wordnet_key() | {"format": _FORMAT_VERSION, "counts": checksum(IC_RESOURCE)}
    folder = cached_folder(
        f"wordnet-ic-{corpus}", key, lambda folder: _build_content(corpus, folder)
    )
    return map_array(folder, "content"), map_array(folder, "ceiling")


def _parents() -> list[list[int]]:
    wordnet = load_wordnet()
    parents: list[list[int]] = [[] for _ in range(len(wordnet))]
    children, targets = wordnet.links("hypernym", "instance_hypernym")
    for child, parent in zip(children.tolist(), targets.tolist(), strict=True):
        parents[child].append(parent)
    return parents


def _build_taxonomy(folder: Path) -> None:
    parents = _parents()
    log.info("Indexing WordNet's hierarchy (6 MB). This happens once.")
    root = len(parents)
    is_verb = np.append(load_wordnet().pos_codes == PARTS_OF_SPEECH.index("v"), True)

    @cache
    def subsumers(synset: int) -> dict[int, int]:
        steps = {synset: 0}
        for parent in parents[synset]:
            for subsumer, links in subsumers(parent).items():
                steps[subsumer] = min(links + 1, steps.get(subsumer, links + 1))
        return steps

    @cache
    def depth(synset: int) -> int:
        return 1 + max(map(depth, parents[synset]), default=int(is_verb[synset]))

    rows = [subsumers(synset) for synset in range(root)]
    # As in NLTK, the virtual root lies one link above a verb's farthest subsumer.
    for verb in np.flatnonzero(is_verb[:root]):
        rows[verb] = rows[verb] | {root: max(rows[verb].values()) + 1}
    save_ragged(folder, "subsumers", [list(row) for row in rows], np.int32)
    np.save(folder / "steps.npy", np.array([n for row in rows for n in row.values()], np.int8))
    np.save(folder / "depths.npy", np.array([*map(depth, range(root)), 1], np.int8))
    np.save(folder / "is_verb.npy", is_verb)


def _build_content(corpus: str, folder: Path) -> None:
    from sts.lexicons.wordnet.reader import read_counts

    wordnet, parents = load_wordnet(), _parents()
    counts = read_counts(fetch(IC_RESOURCE), corpus)
    log.info("Computing WordNet's information content in %s (2 MB). This happens once.", corpus)
    parts = [wordnet.pos(synset) for synset in range(len(wordnet))]
    addresses = zip(parts, wordnet.offsets.tolist(), strict=True)
    observed = [counts.get(pos, {}).get(offset, 0.0) for pos, offset in addresses]
    # The BNC file leaves four verbs uncounted although a verb below them has a count.
    counted = np.flatnonzero(observed).tolist()
    for synset in counted:
        for parent in parents[synset]:
            if not observed[parent]:
                observed[parent] = observed[synset]
                counted.append(parent)

    @cache
    def frequency(synset: int) -> float:
        return observed[synset] or min([1.0, *map(frequency, parents[synset])]) / 2

    total = np.array([counts.get(pos, counts["n"])[0] for pos in parts])
    content = np.log(total / np.array([*map(frequency, range(len(wordnet)))]))
    np.save(folder / "content.npy", np.append(content, 0.0))
    np.save(folder / "ceiling.npy", np.append(np.log(total), math.log(counts["v"][0])))

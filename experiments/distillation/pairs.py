"""Makes unlabelled pairs all along the scale, and has a teacher score them.

The scores are model-labelled. Each step is kept in the cache, so a killed run goes on.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from experiments.distillation.edits import edited
from experiments.distillation.texts import pairs_by_source, texts_by_source
from sts.arrays import Floats
from sts.data.loading import load_sets
from sts.data.pairs import Pair
from sts.encoders.published import TEACHER_DATA
from sts.encoders.sentence_encoder import sentence_encoder
from sts.features.neural.embedding import Embedding
from sts.features.neural.tuned import TunedTransformer
from sts.parallel.executor import chunked
from sts.progress import track
from sts.settings import cache_dir
from sts.storage.atomic import write_json
from sts.storage.blobs import BlobStore
from sts.storage.cache_folders import cached_folder
from sts.storage.digests import json_sha256, text_key

ENCODER = Embedding(onnx_precision="int8")
_POOL_FORMAT = 1
_TEXTS_A_SOURCE = 18_000
_PAIRS_A_SOURCE = 12_000
_EDITED_SHARE = 0.55
_CHUNK = 2_000
# Mostly the nearest neighbour, but also ones so far off that only the topic is left.
_RANKS = (1, 1, 1, 1, 1, 2, 3, 10, 50, 500)


def unlabelled_pairs() -> list[Pair]:
    """Return the pairs, in a random order."""

    def build(folder: Path) -> None:
        write_json(folder / "pairs.json", _make_pairs(Random(0)))

    folder = cached_folder("unlabelled pairs", {"pool": _POOL_FORMAT}, build)
    return [(a, b) for a, b in json.loads((folder / "pairs.json").read_bytes())]


def teacher_scores(pairs: Sequence[Pair]) -> Floats:
    """Return the teacher's score of each pair, from about 0 to 1."""

    def scores(chunk: list[Pair]) -> Floats:
        def build(folder: Path) -> None:
            np.save(folder / "scores.npy", _teacher().transform(chunk)[:, 0])

        key = {"teacher": _teacher().adapter_.digest, "pairs": json_sha256(chunk)}
        return np.load(cached_folder("teacher scores", key, build) / "scores.npy")

    chunks = list(chunked(pairs, _CHUNK))
    return np.concatenate([scores(each) for each in track(chunks, "Labelling", len(chunks))])


def token_vectors(texts: Sequence[str]) -> Iterator[Floats]:
    """Yield each text's tokens, as the encoder's last layer beside its middle one."""
    encoder = sentence_encoder(ENCODER.choice())
    width = 2 * len(encoder.encode([""])[0].vector)
    store = BlobStore(cache_dir() / "encoders" / "distillation-tokens.sqlite")
    for chunk in chunked(texts, _CHUNK):
        known = store.get(map(text_key, chunk))
        missing = [text for text in dict.fromkeys(chunk) if text_key(text) not in known]
        new = {
            text_key(text): np.hstack([each.last, np.asarray(each.middle)]).astype("<f2").tobytes()
            for text, each in zip(missing, encoder.encode(missing), strict=True)
        }
        store.put(new)
        known |= new
        yield from (np.frombuffer(known[text_key(t)], "<f2").reshape(-1, width) for t in chunk)


@cache
def _teacher() -> TunedTransformer:
    sets = load_sets([TEACHER_DATA])
    pairs = [pair for each in sets for pair in each.pairs]
    teacher = TunedTransformer(epochs=3, onnx_precision="int8")
    return teacher.fit(pairs, np.concatenate([each.gold for each in sets]))


def _make_pairs(random: Random) -> list[Pair]:
    pairs = []
    for own in pairs_by_source().values():
        pairs += random.sample(own, min(_PAIRS_A_SOURCE, len(own)))
    for texts in texts_by_source(_TEXTS_A_SOURCE, random).values():
        pairs += _neighbours(texts, random)[:_PAIRS_A_SOURCE]
    for first, second in random.sample(pairs, round(len(pairs) * _EDITED_SHARE)):
        other = edited(random.choice([first, first, second]), random.choice([1, 2, 3, 4]), random)
        pairs.append((first, other))
    distinct = list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if len(set(pair)) > 1))
    return random.sample(distinct, len(distinct))


def _neighbours(texts: list[str], random: Random) -> list[Pair]:
    """Pair each text with a neighbour. Those with the closest one come first, as they are rare."""
    means = np.array([each.mean(axis=0, dtype=np.float32) for each in token_vectors(texts)])
    vectors = np.hsplit(means, 2)[0]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = []
    for rows in chunked(range(len(texts)), _CHUNK):
        for row, distances in zip(rows, 1 - vectors[rows] @ vectors.T, strict=True):
            distances[row], rank = np.inf, random.choice(_RANKS) - 1
            other = np.argpartition(distances, rank)[rank]
            found.append((distances.min(), texts[row], texts[other]))
    return [(first, second) for _, first, second in sorted(found)]

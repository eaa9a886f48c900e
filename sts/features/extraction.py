"""Computes feature groups in chunks, each distinct pair once, and only what the cache lacks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sts.data.pairs import Pair
from sts.features.cache import FeatureCache
from sts.features.group import FeatureGroup
from sts.features.placement import CHUNK_SIZE, local_executor
from sts.features.shipping import UsingGroups
from sts.support.arrays import Floats, Ints, Mask
from sts.support.cluster import current_cluster
from sts.support.digests import text_key
from sts.support.errors import StsError
from sts.support.parallel import Executor, InProcess, chunked
from sts.support.progress import progress
from sts.text.normalise import normalise
from sts.text.parsing import parse_texts, unparsed
from sts.text.sentence import analyse


@dataclass(frozen=True)
class Extractor:
    workers: int = -1
    """Processes to use; -1 is one a core."""
    cache: bool = True
    executor: Executor | None = None
    """Takes the place of the local worker processes, and of a cluster."""

    def extract(
        self, groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair]
    ) -> dict[str, Floats]:
        """For each group, by name, its values with a row for each pair."""
        distinct, positions = distinct_pairs(pairs)
        caches = {name: FeatureCache(group) for name, group in groups.items() if self.cache}
        keys = [text_key(*pair) for pair in distinct] if caches else []
        values = {
            name: caches[name].read(keys)
            if caches
            else np.full((len(distinct), len(group.columns())), np.nan)
            for name, group in groups.items()
        }
        missing = {name: np.isnan(block[:, 0]) for name, block in values.items()}
        wanted = {name: group for name, group in groups.items() if missing[name].any()}
        cluster = None if self.executor else current_cluster()
        if not cluster:  # Its workers fetch and parse for themselves.
            for group in wanted.values():
                group.prepare()

        for threaded in (False, True):
            stage = {name: g for name, g in wanted.items() if g.uses_threads == threaded}
            if not stage:
                continue
            chunks = _plan_chunks(stage, distinct, missing)
            total = sum(len(chunk.pairs) for chunk in chunks)
            executor = cluster or (InProcess() if threaded else self._local_executor(stage, total))
            if self.cache and not cluster:
                _parse_ahead(chunks, executor)
            work = UsingGroups(stage, partial(_compute, stage))
            with progress("Encoding pairs" if threaded else "Extracting features", total) as done:
                for chunk, blocks in zip(chunks, executor.map(work, chunks), strict=True):
                    for name, block in blocks.items():
                        rows = chunk.rows[chunk.missing[name]]
                        values[name][rows] = block
                        # Chunk by chunk, so that a killed run keeps what it finished.
                        if caches:
                            caches[name].write([keys[row] for row in rows], block)
                    done(len(chunk.pairs))

        return {name: block[positions] for name, block in values.items()}

    def _local_executor(self, groups: Mapping[str, FeatureGroup], n_pairs: int) -> Executor:
        return self.executor or local_executor(groups.values(), n_pairs, self.workers)


# For pairs that are a chunk already, or too few to send anywhere. New texts rarely come twice, and
# are not the cache's to keep.
IN_PLACE = Extractor(cache=False, executor=InProcess())


def distinct_pairs(pairs: Iterable[Pair]) -> tuple[list[Pair], Ints]:
    """Each pair once, and each given pair's position among those.

    Features are symmetric, so one order serves both. Sorting brings the pairs that share a sentence
    into one chunk, where it is analysed once.
    """
    ordered = [(a, b) if a <= b else (b, a) for a, b in pairs]
    position_of = {pair: position for position, pair in enumerate(sorted(set(ordered)))}
    return list(position_of), np.array([position_of[pair] for pair in ordered], dtype=int)


@dataclass(frozen=True)
class _Chunk:
    rows: Ints
    pairs: list[Pair]
    missing: dict[str, Mask]
    """For each group, which of the pairs it has yet to compute."""
    needs_parse: bool


def _plan_chunks(
    groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair], missing: Mapping[str, Mask]
) -> list[_Chunk]:
    todo = np.flatnonzero(np.any([missing[name] for name in groups], axis=0))
    chunks = []
    for rows in np.split(todo, range(CHUNK_SIZE, len(todo), CHUNK_SIZE)):
        lacking = {name: missing[name][rows] for name in groups if missing[name][rows].any()}
        needs_parse = any(groups[name].needs_parse for name in lacking)
        chunks.append(_Chunk(rows, [pairs[row] for row in rows], lacking, needs_parse))
    return chunks


def _parse_ahead(chunks: Sequence[_Chunk], executor: Executor) -> None:
    """Fill the parse cache first, so that no two workers parse the same sentence."""
    raw = {text for chunk in chunks if chunk.needs_parse for pair in chunk.pairs for text in pair}
    if not raw:
        return
    texts = sorted(unparsed(map(normalise, raw)))
    with progress("Parsing sentences", len(texts)) as done:
        for count in executor.map(_parse, chunked(texts, CHUNK_SIZE)):
            done(count)


def _parse(texts: list[str]) -> int:
    return len(parse_texts(texts, keep=True))


def _compute(groups: Mapping[str, FeatureGroup], chunk: _Chunk) -> dict[str, Floats]:
    sentences = analyse(chunk.pairs, parse=chunk.needs_parse)
    blocks = {}
    for name, missing in chunk.missing.items():
        group, wanted = groups[name], [sentences[position] for position in np.flatnonzero(missing)]
        block = np.asarray(group.compute(wanted), dtype=float)
        expected = (len(wanted), len(group.columns()))
        if block.shape != expected:
            raise StsError(f"Feature group {name} gave shape {block.shape}, not {expected}.")
        if not np.isfinite(block).all():
            row, column = np.argwhere(~np.isfinite(block))[0]
            first, second = wanted[row]
            raise StsError(
                f"Feature group {name} gave {block[row, column]} in column "
                f"{group.columns()[column]} for {first.raw[:80]!r} and {second.raw[:80]!r}."
            )
        blocks[name] = block
    return blocks

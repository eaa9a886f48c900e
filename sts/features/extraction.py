"""Computes feature groups in chunks, each distinct pair once, and only what the cache lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sts.data.pairs import Pair
from sts.features.cache import FeatureCache
from sts.features.group import FeatureGroup
from sts.support.arrays import Floats, Ints, Mask
from sts.support.digests import text_key
from sts.support.errors import StsError
from sts.support.parallel import Executor, InProcess, Processes, chunked
from sts.support.progress import progress
from sts.text.normalise import normalise
from sts.text.parsing import parse_texts, unparsed
from sts.text.sentence import analyse

_CHUNK_SIZE = 500
# Below this, starting workers and loading resources in each costs more than it saves.
_FEWEST_PAIRS_FOR_WORKERS = 2_000


@dataclass(frozen=True)
class Extractor:
    workers: int = -1
    """Processes to use; -1 is one a core."""
    cache: bool = True
    executor: Executor | None = None
    """Takes the place of the local worker processes."""

    def extract(
        self, groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair]
    ) -> dict[str, Floats]:
        """For each group, by name, its values with a row for each pair."""
        # Features are symmetric, so one order serves both. Sorting brings the pairs that share a
        # sentence into one chunk, where it is analysed once.
        ordered = [(a, b) if a <= b else (b, a) for a, b in pairs]
        distinct = sorted(set(ordered))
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
        for group in wanted.values():
            group.prepare()

        for threaded in (False, True):
            stage = {name: g for name, g in wanted.items() if g.uses_threads == threaded}
            if not stage:
                continue
            chunks = _plan_chunks(stage, distinct, missing)
            total = sum(len(chunk.pairs) for chunk in chunks)
            executor = InProcess() if threaded else self._executor_for(total)
            if self.cache:
                _parse_ahead(chunks, executor)
            with progress("Encoding pairs" if threaded else "Extracting features", total) as done:
                for chunk, blocks in zip(chunks, executor.map(_compute, chunks), strict=True):
                    for name, block in blocks.items():
                        rows = chunk.rows[chunk.missing[name]]
                        values[name][rows] = block
                        # Chunk by chunk, so that a killed run keeps what it finished.
                        if caches:
                            caches[name].write([keys[row] for row in rows], block)
                    done(len(chunk.pairs))

        row_of = {pair: row for row, pair in enumerate(distinct)}
        rows = np.array([row_of[pair] for pair in ordered], dtype=int)
        return {name: block[rows] for name, block in values.items()}

    def _executor_for(self, n_pairs: int) -> Executor:
        if self.executor is not None:
            return self.executor
        if self.workers == 1 or n_pairs < _FEWEST_PAIRS_FOR_WORKERS:
            return InProcess()
        return Processes(self.workers)


@dataclass(frozen=True)
class _Chunk:
    rows: Ints
    pairs: list[Pair]
    groups: dict[str, FeatureGroup]
    missing: dict[str, Mask]
    """For each group, which of the pairs it has yet to compute."""

    @property
    def needs_parse(self) -> bool:
        return any(group.needs_parse for group in self.groups.values())


def _plan_chunks(
    groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair], missing: Mapping[str, Mask]
) -> list[_Chunk]:
    todo = np.flatnonzero(np.any([missing[name] for name in groups], axis=0))
    chunks = []
    for rows in np.split(todo, range(_CHUNK_SIZE, len(todo), _CHUNK_SIZE)):
        lacking = {name: missing[name][rows] for name in groups if missing[name][rows].any()}
        chunk_groups = {name: groups[name] for name in lacking}
        chunks.append(_Chunk(rows, [pairs[row] for row in rows], chunk_groups, lacking))
    return chunks


def _parse_ahead(chunks: Sequence[_Chunk], executor: Executor) -> None:
    """Fill the parse cache first, so that no two workers parse the same sentence."""
    raw = {text for chunk in chunks if chunk.needs_parse for pair in chunk.pairs for text in pair}
    if not raw:
        return
    texts = sorted(unparsed(map(normalise, raw)))
    with progress("Parsing sentences", len(texts)) as done:
        for count in executor.map(_parse, chunked(texts, _CHUNK_SIZE)):
            done(count)


def _parse(texts: list[str]) -> int:
    return len(parse_texts(texts, keep=True))


def _compute(chunk: _Chunk) -> dict[str, Floats]:
    sentences = analyse(chunk.pairs, parse=chunk.needs_parse)
    blocks = {}
    for name, group in chunk.groups.items():
        wanted = [sentences[position] for position in np.flatnonzero(chunk.missing[name])]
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

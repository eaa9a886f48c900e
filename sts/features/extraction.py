"""Computes feature groups for many pairs: each distinct pair once, unless it is cached."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.pairs import Pair
from sts.features.chunks import choose_executor, map_chunks
from sts.features.group import FeatureGroup, compute_groups
from sts.features.identity import group_identity, ignoring_own_changes
from sts.features.served.group import calls_endpoint
from sts.parallel.cluster import Cluster, current_cluster
from sts.parallel.executor import Executor, InProcess
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import json_sha256, text_key
from sts.text.frozen.normalise import normalise
from sts.text.parsing import parse_texts, unparsed

_STORED_TYPE = "<f8"


def distinct_pairs(pairs: Iterable[Pair]) -> tuple[list[Pair], Ints]:
    """Return each pair once, and each given pair's position among those.

    Features are symmetric, so one order serves both. Sorting brings the pairs that share a sentence
    into one chunk, where it is analysed once.
    """
    ordered = [(a, b) if a <= b else (b, a) for a, b in pairs]
    position_of = {pair: position for position, pair in enumerate(sorted(set(ordered)))}
    return list(position_of), np.array([position_of[pair] for pair in ordered], dtype=int)


@dataclass(frozen=True)
class Extractor:
    """Says where features are computed, and whether they are cached.

    Args:
        workers: The number of processes; -1 is as many as pay off.
        cache: Whether values and parses are read from the cache and written to it.
        executor: Takes the place of the local worker processes, and of a cluster.
    """

    workers: int = -1
    cache: bool = True
    executor: Executor | None = None

    def extract(
        self, groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair]
    ) -> dict[str, Floats]:
        """Return each group's values by its name, with a row for each pair."""
        distinct, positions = distinct_pairs(pairs)
        with ignoring_own_changes(groups.values() if self.cache else ()):
            values = self._extract(groups, distinct)
        return {name: block[positions] for name, block in values.items()}

    def _extract(
        self, groups: Mapping[str, FeatureGroup], distinct: list[Pair]
    ) -> dict[str, Floats]:
        # A group that calls an endpoint has a cache of its own, which tells servers apart.
        caches = {
            name: FeatureCache(group)
            for name, group in groups.items()
            if self.cache and not calls_endpoint(group)
        }
        values = {
            name: caches[name].read(distinct)
            if name in caches
            else np.full((len(distinct), len(group.columns())), np.nan)
            for name, group in groups.items()
        }
        wanted = {name: g for name, g in groups.items() if np.isnan(values[name][:, 0]).any()}
        cluster = None if self.executor else current_cluster()
        for group in () if cluster else wanted.values():
            group.prepare()  # A fault in the second stage should not wait for the first to end.

        for threaded in (False, True):
            stage = {name: g for name, g in wanted.items() if g.uses_threads == threaded}
            if not (tasks := _tasks(stage, distinct, values)):
                continue
            executor = self._executor(stage.values(), len(tasks), threaded)
            if self.cache and not isinstance(executor, Cluster):
                _parse_ahead(stage, tasks, executor)
            for results in map_chunks(
                partial(_compute_tasks, stage),
                tasks,
                len(tasks),
                groups=stage,
                executor=executor,
                description="Encoding pairs" if threaded else "Extracting features",
            ):
                for name, rows, block in results:
                    values[name][rows] = block
                    if name in caches:  # Chunk by chunk, so a killed run keeps what it finished.
                        caches[name].write([distinct[row] for row in rows], block)
        return values

    def _executor(self, groups: Collection[FeatureGroup], count: int, threaded: bool) -> Executor:
        if threaded:  # Such groups fill this machine's cores from one process.
            return (None if self.executor else current_cluster()) or InProcess()
        return self.executor or choose_executor(groups, count, self.workers)


class FeatureCache:
    """Stores one group's values on disk. The key is the pair and the group's identity."""

    def __init__(self, group: FeatureGroup) -> None:
        identity = group_identity(group)
        if group._cache_version:
            identity["cache"] = group._cache_version
        name = f"{str(identity['kind']).rpartition('.')[2]}-{json_sha256(identity)[:24]}.sqlite"
        self._store = BlobStore(cache_dir() / "features" / name)
        self._width = len(group.columns())

    def read(self, pairs: Sequence[Pair]) -> Floats:
        """Return a row for each pair. It is NaN if the pair is not in the cache."""
        keys = [text_key(*pair) for pair in pairs]
        stored = self._store.get(keys)
        absent = np.full(self._width, np.nan, dtype=_STORED_TYPE).tobytes()
        packed = bytearray().join(stored.get(key, absent) for key in keys)
        return np.frombuffer(packed, dtype=_STORED_TYPE).reshape(len(keys), self._width)

    def write(self, pairs: Sequence[Pair], values: Floats) -> None:
        rows = zip(pairs, values.astype(_STORED_TYPE), strict=True)
        self._store.put({text_key(*pair): row.tobytes() for pair, row in rows})


class _Task(NamedTuple):
    """Holds a pair, its row, and the names of the groups whose values it still lacks."""

    row: int
    pair: Pair
    groups: tuple[str, ...]


def _tasks(
    names: Iterable[str], pairs: Sequence[Pair], values: Mapping[str, Floats]
) -> list[_Task]:
    missing = {name: np.isnan(values[name][:, 0]).tolist() for name in names}
    lacking = (tuple(name for name in missing if missing[name][row]) for row in range(len(pairs)))
    return [_Task(row, pairs[row], groups) for row, groups in enumerate(lacking) if groups]


def _parse_ahead(
    groups: Mapping[str, FeatureGroup], tasks: list[_Task], executor: Executor
) -> None:
    """Fill the parse cache first, so that no two workers parse the same sentence."""
    raw = {text for task in tasks if _needs_parse(groups, task) for text in task.pair}
    if raw and (texts := sorted(unparsed(map(normalise, raw)))):
        label = "Parsing sentences"
        list(map_chunks(_parse, texts, len(texts), groups={}, executor=executor, description=label))


def _needs_parse(groups: Mapping[str, FeatureGroup], task: _Task) -> bool:
    return any(groups[name].needs_parse for name in task.groups)


def _parse(texts: list[str]) -> None:
    parse_texts(texts, keep=True)


def _compute_tasks(
    groups: Mapping[str, FeatureGroup], tasks: list[_Task]
) -> list[tuple[str, list[int], Floats]]:
    """Return the missing values as blocks, each with its group's name and its rows."""
    batches = defaultdict[tuple[str, ...], dict[int, Pair]](dict)
    for task in tasks:
        batches[task.groups][task.row] = task.pair
    blocks = []
    for names, pairs in batches.items():
        values = compute_groups({name: groups[name] for name in names}, list(pairs.values()))
        blocks += [(name, list(pairs), block) for name, block in values.items()]
    return blocks

"""Whether work on pairs is worth worker processes on this machine, and how many."""

from collections.abc import Collection

from sts.features.group import FeatureGroup
from sts.support.errors import ConfigError
from sts.support.memory import free_memory
from sts.support.parallel import Executor, InProcess, Processes, worker_count
from sts.text.rarity import rarity_resources

CHUNK_SIZE = 500
# Below these, starting workers and loading resources in each costs more than it saves. The second
# is for groups without a parse, which are quick or have threads of their own.
_FEWEST_PAIRS = 2_000
_FEWEST_QUICK_PAIRS = 10_000
# A worker's libraries, and a network's weights, buffers and recent texts.
_BYTES_PER_NETWORK = 1_500_000_000


def local_executor(groups: Collection[FeatureGroup], n_pairs: int, workers: int) -> Executor:
    """`workers` is the user's number, or -1 for as many as pay off and fit."""
    if workers != -1 and workers < 1:
        raise ConfigError(f"workers is {workers!r}; it must be a whole number from 1, or -1.")
    slow = any(group.needs_parse for group in groups)
    if n_pairs < (_FEWEST_PAIRS if slow or workers != -1 else _FEWEST_QUICK_PAIRS):
        return InProcess()
    count = worker_count(workers)
    networks = {name for group in groups if group.uses_threads for name in group.resources()}
    networks -= rarity_resources().keys()  # Soft alignment also names the word frequencies.
    if networks and workers == -1:
        # With fewer workers than cores, each gets more threads.
        affordable = free_memory() // (len(networks) * _BYTES_PER_NETWORK)
        count = min(count, affordable, n_pairs // CHUNK_SIZE)
    return Processes(count) if count > 1 else InProcess()

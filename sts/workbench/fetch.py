"""Fills the cache ahead of use, and checks what it holds."""

from collections.abc import Iterator, Sequence

from sts.config import load_spec
from sts.config.search_path import config_files
from sts.data.loading import load_sets
from sts.data.sets import DATA_SETS
from sts.errors import ConfigError
from sts.fetch.declarations import RESOURCES
from sts.fetch.lookup import obtain
from sts.loading import load
from sts.model import READY_MODELS
from sts.model.lookup import find_edition
from sts.storage.cache_folders import verify_all
from sts.storage.checksums import forget_checksums

# This pair reaches all that a group loads, the parser included, and the verdict's network.
_PAIRS = [("This is a sentence.", "That is another sentence.")]


def fill_cache(names: Sequence[str] = ()) -> Iterator[str]:
    """Fetch and build what is named, and yield each name when it is ready.

    Args:
        names: Resources, data sets, feature presets and ready models, which are all checked before
            the work starts. If there are none, every lexical resource and data set is fetched.
    """
    collections = list(dict.fromkeys(data_set.collection for data_set in DATA_SETS.values()))
    presets = list(config_files("features"))
    ready = {name for name in names if find_edition(name)}
    known = list(dict.fromkeys([*RESOURCES, *collections, *presets, *READY_MODELS]))
    if unknown := set(names) - {*known, *DATA_SETS, *ready}:
        raise ConfigError(f"Nothing is called {min(unknown)}. Choose from: {', '.join(known)}.")
    for name in names or [*RESOURCES, *collections]:
        if name in RESOURCES:
            obtain(RESOURCES[name])
        elif name in presets or name in ready:
            if name in presets:
                _prepare_preset(name)
            if name in ready:  # It has groups that have learned, and may run a network in int8.
                load(name).verdict(_PAIRS, threshold=0)
        else:
            load_sets([name])
        yield name


def verify_cache() -> dict[str, bool]:
    """Return whether each cached resource and index is intact, and have encoders hashed anew."""
    forget_checksums()
    return verify_all()


def _prepare_preset(name: str) -> None:
    for group in load_spec([f"features={name}"]).features.groups.values():
        if not group.learns:
            group.transform(_PAIRS)

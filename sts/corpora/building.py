"""Whatever is built from a corpus is built once, kept in the cache, and opened once a process."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from sts.corpora.readers import Corpus, corpus_checksums, corpus_parts, describe_corpus
from sts.settings import cache_dir
from sts.storage.cache_folders import cached_folder

Built = TypeVar("Built")

log = logging.getLogger(__name__)

# Part of the key of everything built from a corpus. Raise it when reading or stemming changes.
_TOKENS_VERSION = 1


@dataclass(frozen=True)
class Recipe(Generic[Built]):
    """Says how to build something from a corpus, and how to open it.

    Attributes:
        name: Names its folder in the cache.
        title: Names it in messages.
        build: Is called with an empty folder to fill, the corpus, and the settings by name.
        open: Is called with the full folder.
        version: The version of its format, if it has one besides that of the tokens.
    """

    name: str
    title: str
    build: Callable[..., None]
    open: Callable[[Path], Built]
    version: int | None = 1

    def load(self, corpus: Corpus, **settings: object) -> Built:
        """Return the result for these settings and the corpus's present content."""
        checksums = tuple(corpus_checksums(corpus).values())
        return _load(self, corpus_parts(corpus), checksums, cache_dir(), **settings)


@lru_cache(maxsize=32)
def _load(
    recipe: Recipe[Any],
    corpus: Corpus,
    checksums: tuple[str, ...],
    _cache: Path,
    **settings: object,
) -> Any:
    def build(folder: Path) -> None:
        log.info("Building %s of %s. This happens once.", recipe.title, describe_corpus(corpus))
        recipe.build(folder, corpus, **settings)

    key = {**settings, "corpus": checksums, "tokens": _TOKENS_VERSION}
    if recipe.version:
        key["format"] = recipe.version
    return recipe.open(cached_folder(recipe.name, key, build))

"""Builds the named data sets from their declarations in sets.yaml and files.tsv."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from sts.data.pairs import SEMEVAL_SCALE, Scale
from sts.fetch.resource import PinnedFile, Resource, Source

_HERE = Path(__file__).parent
_NAMES_OF_SPLITS = {"train": "{}-train", "dev": "{}-dev", "trial": "{}-trial", "test": "{}"}


@dataclass(frozen=True, kw_only=True)
class DataSet:
    """Declares a set of labelled pairs.

    Attributes:
        reference: `collection/set`, as `data.train` and `data.test` call it.
        name: What metric names call it. A split has its collection's name, as in `stsb-dev`.
        about: What it holds.
        citation: Its authors and year.
        licence: Its terms.
        files: What to fetch, or the name of a file of the built-in sample.
        format: The `kind` of its reader in formats.py, if not `delimited`, and that one's settings.
        scale: The range of the scores.
        language: The BCP 47 tag of its language, or two with a slash between them.
        measure: The measure that papers report on it.
        corpora: Where its texts come from, which by default is its collection. A system that has
            learned from a set with one of these corpora has seen this kind of text.
        translates: The set whose pairs it translates.
        mixes: Translations of one set. Its pairs then take their texts from these in turn, and it
            has no files of its own.
        without: The sets whose pairs are left out of it.
        within: If given, the sets among whose pairs all of its own must be.
        semeval_output: The file name under which the task expected a system's scores.
    """

    reference: str
    name: str
    about: str
    citation: str
    licence: str
    files: Resource | str
    format: Mapping[str, Any] = field(default_factory=dict)
    scale: Scale
    language: str = "en"
    measure: str = "pearson"
    corpora: frozenset[str]
    translates: str | None = None
    mixes: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    semeval_output: str | None = None

    @property
    def collection(self) -> str:
        """Return the part of the reference before the slash."""
        return self.reference.partition("/")[0]


@cache
def pinned_files() -> dict[str, PinnedFile]:
    """Return every data file by its path in the mirror, also those that hold no labelled pairs."""
    with (_HERE / "files.tsv").open(encoding="utf-8") as lines:
        return {row["path"]: _pinned(**row) for row in csv.DictReader(lines, delimiter="\t")}


def _declared_sets() -> Iterator[DataSet]:
    for collection, shared in yaml.safe_load((_HERE / "sets.yaml").read_bytes()).items():
        for key, own in shared.pop("sets").items():
            keys = shared | own
            keys = _fill_in(keys, set=key, stem=keys.pop("stem", key))
            reference = f"{collection}/{key}"
            files = tuple(pinned_files()[path] for path in keys.pop("files", ()))
            yield DataSet(
                reference=reference,
                name=_NAMES_OF_SPLITS.get(key, key).format(collection),
                files=keys.pop("built_in", None)
                or Resource(reference, keys["about"], keys["licence"], files),
                scale=Scale(*map(float, keys.pop("scale", SEMEVAL_SCALE))),
                corpora=frozenset(keys.pop("corpora", [collection])),
                mixes=tuple(keys.pop("mixes", ())),
                without=tuple(keys.pop("without", ())),
                within=tuple(keys.pop("within", ())),
                **keys,
            )


def _pinned(path: str, sha256: str, url: str, member: str | None) -> PinnedFile:
    return PinnedFile(PurePosixPath(path).name, sha256, Source(f"data/{path}"), Source(url, member))


def _fill_in(value: Any, **names: str) -> Any:
    """Return a copy of a declaration in which each name in braces is replaced."""
    if isinstance(value, dict):
        return {key: _fill_in(each, **names) for key, each in value.items()}
    if isinstance(value, list):
        return [_fill_in(each, **names) for each in value]
    return value.format(**names) if isinstance(value, str) else value


DATA_SETS = {data_set.reference: data_set for data_set in _declared_sets()}

WITHHELD = {
    "sts2013/SMT": "is not public: only the Linguistic Data Consortium may distribute it. If you "
    "hold a licence, give the path of your STS.input.SMT.txt, with STS.gs.SMT.txt beside it."
}


def named_sets(reference: str) -> list[DataSet]:
    """Return the set or the sets of the collection that has this name, if any does."""
    return [each for each in DATA_SETS.values() if reference in (each.reference, each.collection)]


def corpora_of(references: Iterable[str]) -> set[str]:
    """Return the corpora behind sets and collections. Any other name stands for itself."""
    corpora = set[str]()
    for reference in references:
        declared = [each.corpora for each in named_sets(reference)]
        corpora.update(*declared or [frozenset([reference])])
    return corpora


def usual_measure(references: Iterable[str]) -> str:
    """Return the measure that papers report on all these sets, or else `pearson`."""
    measures = set[str]()
    for reference in references:
        measures.update([each.measure for each in named_sets(reference)] or ["pearson"])
    return measures.pop() if len(measures) == 1 else "pearson"

"""Says which labelled data a system has seen, and whether a task's corpus is among it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from sts.data.loading import load_sets
from sts.data.pairs import PairSet
from sts.data.sets import DATA_SETS, corpora_of, named_sets
from sts.encoders.published import known_corpora
from sts.features.group import FeatureGroup
from sts.features.neural.group import NeuralGroup
from sts.runner.suite import Task


@dataclass(frozen=True)
class Exposure:
    """Holds the labelled data that a system has seen.

    Attributes:
        sets: The checksum of each set or file that it has seen whole.
        corpora: The corpora of which it has seen an unknown part.
        is_complete: Whether it is known to have seen nothing else.
        loaded: Those of `sets` that have been read already.
    """

    sets: Mapping[str, str] = field(default_factory=dict)
    corpora: frozenset[str] = frozenset()
    is_complete: bool = True
    loaded: tuple[PairSet, ...] = ()

    @classmethod
    def of_sets(cls, references: Iterable[str]) -> Self:
        """Return the exposure to these named sets, collections and files."""
        loaded = load_sets(list(references))
        return cls({each.source: each.scored().checksum for each in loaded}, loaded=loaded)

    @classmethod
    def of_groups(cls, groups: Iterable[FeatureGroup]) -> "Exposure":
        """Return what the pretrained models within some feature groups have seen."""
        found = Exposure()
        for group in groups:
            found |= cls.of_sets(group.trained_on())
            found |= cls({}, frozenset(known_corpora(getattr(group, "distilled_from", "")) or ()))
            if isinstance(group, NeuralGroup):
                corpora = known_corpora(group.model)
                is_known = corpora is not None or group.training_data is not None
                found |= cls({}, frozenset(corpora or ()), is_known)
        return found

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(
            {**self.sets, **other.sets},
            self.corpora | other.corpora,
            self.is_complete and other.is_complete,
            self.loaded + other.loaded,
        )

    def __str__(self) -> str:
        names = [*_shortened(self.sets), *sorted(self.corpora)]
        if self.is_complete:
            return ", ".join(names) or "none"
        return f"{', '.join(names)}; the rest is unknown" if names else "unknown"

    def pair_sets(self, task: Task) -> list[PairSet]:
        """Return the sets whose pairs are at hand. Of a model's files, only the task's own are."""
        unread = self.sets.keys() - {each.source for each in self.loaded}
        return [*self.loaded, *load_sets(sorted(filter(named_sets, unread))), *self._files(task)]

    def covers(self, task: Task) -> bool:
        """Tell whether the system has seen labelled pairs from the corpus of a test set."""
        tested = corpora_of(each.source for each in task.test if each.source in DATA_SETS)
        return bool(tested & corpora_of([*self.sets, *self.corpora]) or self._files(task))

    def _files(self, task: Task) -> list[PairSet]:
        """Return the task's files that the system has seen, under whatever path."""
        checksums = {checksum for name, checksum in self.sets.items() if not named_sets(name)}
        files = [*task.train, *task.whole_test] if checksums else []
        return [each for each in files if each.scored().checksum in checksums]


def _shortened(sources: Iterable[str]) -> list[str]:
    """Name a collection in place of its sets, if all of them are there."""
    given = list(sources)
    names = []
    for source in given:
        collection = DATA_SETS[source].collection if source in DATA_SETS else source
        is_whole = all(each.reference in given for each in named_sets(collection))
        names.append(collection if is_whole else source)
    return list(dict.fromkeys(names))

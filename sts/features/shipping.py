"""Feature groups on a worker, whose resources and code are its own and must match the sender's."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from sts.features.cache import group_resources
from sts.features.group import FeatureGroup
from sts.support.errors import ResourceError
from sts.support.parallel import Item, Result
from sts.text.sentence import ANALYSIS_VERSION

# A cluster's worker may have several threads, and groups need not be safe for them.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class UsingGroups(Generic[Item, Result]):
    """Is `work`. A worker that unpickles it first checks the groups and fetches what they need."""

    groups: Mapping[str, FeatureGroup]
    work: Callable[[Item], Result]

    def __call__(self, item: Item) -> Result:
        return self.work(item)

    def __reduce__(self) -> tuple[Any, ...]:
        expected = {name: _sources(group) for name, group in self.groups.items()}
        return _arrive, (self.groups, self.work, expected)


def _arrive(
    groups: Mapping[str, FeatureGroup],
    work: Callable[[Item], Result],
    expected: Mapping[str, Mapping[str, object]],
) -> Callable[[Item], Result]:
    with _one_at_a_time:
        for name, group in groups.items():
            found = _sources(group)
            if differing := [
                key for key in expected[name] if expected[name][key] != found.get(key)
            ]:
                raise ResourceError(
                    f"Feature group {name} would give other values on a worker, where "
                    f"{differing[0]} differs. Give every machine the same."
                )
            group.prepare()

    def alone(item: Item) -> Result:
        with _one_at_a_time:
            return work(item)

    return alone


def _sources(group: FeatureGroup) -> dict[str, object]:
    return {"its version": (ANALYSIS_VERSION, group.version), **group_resources(group)}

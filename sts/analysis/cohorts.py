"""Sorts runs by the pairs that they were scored on, since only runs on the same pairs compare."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from sts.analysis.comparison import Basis, aligned_sets, scores_of
from sts.analysis.results import ResultRow, result_rows
from sts.errors import DataError
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.evaluation.paired import estimates
from sts.evaluation.published import PUBLISHED
from sts.evaluation.scored_set import scored_sets
from sts.evaluation.standing import standings
from sts.runner.record import RunRecord


@dataclass(frozen=True, eq=False)
class Cohort:
    title: str
    basis: Basis
    records: tuple[RunRecord, ...]

    @cached_property
    def results(self) -> dict[str, dict[str, ResultRow]]:
        """By run, then by set, with the weighted mean last."""
        return {
            record.name: {row.dataset: row for row in _rows(record, self.basis)}
            for record in self.records
        }

    @property
    def sizes(self) -> dict[str, int]:
        """The scored pairs of each set, without the weighted mean."""
        rows = self.results[self.records[0].name]
        return {name: row.pairs for name, row in rows.items() if name != WEIGHTED_MEAN}

    @cached_property
    def published(self) -> dict[str, dict[str, float]]:
        """By key in `PUBLISHED`, the figures on these sets; a mean only if it covers all."""
        sets = self.records[0].test_sets if self.basis == "test" else ()
        found = {}
        for key, system in PUBLISHED.items():
            figures: dict[str, float | None] = {s.name: system.pearson.get(s.source) for s in sets}
            figures[WEIGHTED_MEAN] = system.weighted_mean({s.source: s.scored_pairs for s in sets})
            if known := {name: r for name, r in figures.items() if r is not None}:
                found[key] = known
        return found


def cohorts(records: Sequence[RunRecord]) -> list[Cohort]:
    """In the order of their first runs. A tested run that was also cross-validated joins the runs
    that were only cross-validated on its training pairs, too."""
    groups: list[tuple[Basis, list[RunRecord]]] = []
    for record in records:
        basis: Basis = "cv" if record.predictions is None else "test"
        for own_basis, members in groups:
            if own_basis == basis and _same_pairs(members[0], record, basis):
                members.append(record)
                break
        else:
            groups.append((basis, [record]))
    tested = [record for record in records if record.predictions is not None]
    found, seen = [], Counter[str]()
    for basis, members in groups:
        title = _data_title(members[0].config, basis) or members[0].name
        if basis == "cv":
            members += [record for record in tested if _same_pairs(members[0], record, basis)]
            title += ", cross-validated"
        seen[title] += 1
        numbered = title if seen[title] == 1 else f"{title} ({seen[title]})"
        found.append(Cohort(numbered, basis, tuple(members)))
    return found


def _data_title(config: Mapping[str, Any], basis: Basis) -> str:
    """What a run's settings call the scored pairs, such as `sts2012`; blank without settings."""
    data = config.get("data", {})
    references = data.get("test" if basis == "test" else "train") or []
    references = references if isinstance(references, list) else [references]
    is_path = data.get("name") == "file"
    return ", ".join(PurePath(each).name if is_path else each for each in map(str, references))


def _same_pairs(first: RunRecord, second: RunRecord, basis: Basis) -> bool:
    try:
        aligned_sets([first, second], basis)
    except DataError:
        return False
    return True


def _rows(record: RunRecord, basis: Basis) -> list[ResultRow]:
    if basis == "test":
        return result_rows(record)
    sets = scored_sets(scores_of(record, basis))
    return [
        ResultRow(each.dataset, each.pairs, each.pearson, each.interval, None)
        for each in standings(sets, estimates(sets))
    ]

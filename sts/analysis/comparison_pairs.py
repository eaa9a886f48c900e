"""Makes sure that runs were scored on the same pairs, without which no test between them holds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sts.analysis.comparison_result import Basis
from sts.evaluation.scored_set import ScoredSet, scored_sets
from sts.runner.record import RunRecord
from sts.support.errors import ConfigError, DataError


def common_basis(records: Sequence[RunRecord]) -> Basis:
    """The test sets if every run has them, and otherwise the out-of-fold predictions."""
    untested = [record.name for record in records if record.predictions is None]
    if not untested:
        return "test"
    if unfolded := [record.name for record in records if record.out_of_fold is None]:
        raise DataError(
            f"The runs were scored on different pairs: {untested[0]} was only cross-validated, "
            f"and {unfolded[0]} only tested. Run one of them with evaluate=both."
        )
    return "cv"


def scores_of(record: RunRecord, basis: Basis) -> pd.DataFrame:
    if basis not in ("test", "cv"):
        raise ConfigError(f"Runs are compared on test or cv, not on {basis!r}.")
    table = record.predictions if basis == "test" else record.out_of_fold
    if table is None:
        kind = "test" if basis == "test" else "out-of-fold"
        raise DataError(f"{record.name} has no {kind} predictions. Run it with evaluate=both.")
    return table


def aligned_sets(records: Sequence[RunRecord], basis: Basis) -> list[list[ScoredSet]]:
    """Each run's sets, in the first run's order. Unscored pairs play no part."""
    tables = [scores_of(record, basis) for record in records]
    for record, table in zip(records[1:], tables[1:], strict=True):
        if difference := _first_difference(tables[0], table):
            raise DataError(
                f"{records[0].name} and {record.name} were scored on different pairs: {difference}."
            )
    by_name = [{scored.name: scored for scored in scored_sets(table)} for table in tables]
    return [[sets[name] for name in by_name[0]] for sets in by_name]


def _first_difference(first: pd.DataFrame, second: pd.DataFrame) -> str | None:
    names = [table["dataset"].unique().tolist() for table in (first, second)]
    unshared = [
        f"only the {which} has {', '.join(extra)}"
        for which, own, other in (("first", *names), ("second", *names[::-1]))
        if (extra := [name for name in own if name not in other])
    ]
    if unshared:
        return ", and ".join(unshared)
    for name in names[0]:
        a, b = (t[(t["dataset"] == name) & t["gold"].notna()] for t in (first, second))
        if len(a) != len(b):
            return f"{name} has {len(a):,} scored pairs in the first and {len(b):,} in the second"
        for column, what in (("text_a", "text"), ("text_b", "text"), ("gold", "gold score")):
            if len(unequal := np.flatnonzero(a[column].to_numpy() != b[column].to_numpy())):
                ours, theirs = (str(t[column].iloc[unequal[0]])[:80] for t in (a, b))
                return (
                    f"row {a['row'].iloc[unequal[0]]} of {name} has the {what} {ours!r} in the "
                    f"first and {theirs!r} in the second"
                )
    return None

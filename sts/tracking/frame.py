"""Loads the tracked runs as a data frame."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd
from mlflow.entities import Run

from sts.errors import ConfigError
from sts.kinds import dotted_name
from sts.migrations.tracking import upgrade_parameters
from sts.tracking import tags
from sts.tracking.store import open_store

_FIRST_COLUMNS = "id", "name", "status", "kind", "parent", "started", "data", "features", "learner"
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(?P<real>(\.[0-9]+)?(e[+-][0-9]+)?)")


def load_runs(
    experiment: str | None = None, where: Mapping[str, object] | None = None, **equal: object
) -> pd.DataFrame:
    """Load the runs of the MLflow store as a data frame.

        load_runs(data="sts2012", learner=["standard", "two_phase"], where={"learner.C": 1})

    Args:
        experiment: The MLflow experiment to read; by default all of them.
        where: Filters on columns whose names hold dots or slashes.
        **equal: Filters by column. A list allows any of its values, and a text may hold `*`.

    Returns:
        A row for each run, the latest first. The columns are id, name, status, kind, parent,
        started and the choices (data, features, learner), then parameters such as `learner.C`,
        then metrics such as `pearson/weighted_mean`.
    """
    runs = open_store(create=False).search(experiment=experiment)
    metrics = {name for run in runs for name in run.data.metrics}
    settings = {name for run in runs for name in run.data.params} - {*_FIRST_COLUMNS, *metrics}
    columns = [*_FIRST_COLUMNS, *sorted(settings), *sorted(metrics - {*_FIRST_COLUMNS})]
    filters = {**(where or {}), **equal}
    if runs and (unknown := [name for name in filters if name not in columns]):
        raise ConfigError(f"No run has {unknown[0]}. `load_runs().columns` lists what they have.")
    rows = [
        row
        for row in map(_row, runs)
        if all(_matches(row.get(name), wanted) for name, wanted in filters.items())
    ]
    used = {*_FIRST_COLUMNS, *(name for row in rows for name in row)}
    return pd.DataFrame(rows, columns=[name for name in columns if name in used])


def _row(run: Run) -> dict[str, Any]:
    parameters = upgrade_parameters(run.data.params)
    return {
        **{name: typed_parameter(name, text) for name, text in parameters.items()},
        **run.data.metrics,
        "id": run.info.run_id,
        "name": run.info.run_name,
        "status": run.info.status,
        "kind": run.data.tags.get(tags.KIND),
        "parent": run.data.tags.get(tags.PARENT),
        "started": pd.Timestamp(run.info.start_time, unit="ms", tz="UTC"),
    }


def typed_parameter(name: str, text: str) -> str | float:
    """Convert a parameter from MLflow's text back to a number, a flag or a class path."""
    if name.endswith("._target_"):
        return dotted_name(text)
    if number := _NUMBER.fullmatch(text):
        return float(text) if number["real"] else int(text)
    return {"True": True, "False": False}.get(text, text)


def _matches(value: object, wanted: object) -> bool:
    if isinstance(wanted, list | tuple | set):
        return any(_matches(value, each) for each in wanted)
    if isinstance(value, str) and isinstance(wanted, str):
        # Names hold brackets, as in `features.drop=[esa]`, which are no pattern here.
        return fnmatchcase(value, re.sub(r"[\[?]", r"[\g<0>]", wanted))
    return value == wanted

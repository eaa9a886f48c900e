"""A sweep in MLflow: a parent run that stands for the winner, with a child for each trial."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from optuna.trial import FrozenTrial

from sts.runner import RunSpec
from sts.sweeps.objective import Outcome
from sts.sweeps.space import describe
from sts.sweeps.study import SharedStudy
from sts.tracking.entries import log_metrics, log_settings
from sts.tracking.lifecycle import KIND_TAG, adopt_runs, end_run, ending, start_run
from sts.tracking.runs import Destination, log_spec

if TYPE_CHECKING:
    from sts.tracking.store import Store

_STUDY_TAG = "sts.study"
_STUDY_ID_TAG = "sts.study_id"


@dataclass(frozen=True)
class ParentRun:
    store: "Store"
    experiment: str
    id: str
    tags: dict[str, str]

    def log_trial(self, spec: RunSpec, trial: FrozenTrial, outcome: Outcome) -> None:
        """Settings and metrics only."""
        name = f"trial {trial.number}: {describe(trial.params)}"
        child = start_run(
            self.store, self.experiment, name, kind="trial", parent=self.id, tags=self.tags
        )
        log_spec(self.store, child, replace(spec, test=()))
        log_metrics(self.store, child, outcome.metrics)
        end_run(self.store, child, "FAILED" if outcome.error else "FINISHED", outcome.error)

    def adopt_trials(self) -> None:
        """Move here the trials that other commands ran, earlier or beside this one."""
        study = self.tags[_STUDY_ID_TAG]
        query = f"tags.`{KIND_TAG}` = 'trial' and tags.`{_STUDY_ID_TAG}` = '{study}'"
        adopt_runs(self.store, self.id, query, self.experiment)

    def log_winner(self, spec: RunSpec, trial: FrozenTrial, overrides: str) -> None:
        log_spec(self.store, self.id, spec)
        tags = {"sts.best_trial": str(trial.number), "sts.best_overrides": overrides}
        log_settings(self.store, self.id, parameters={}, tags=tags)


@contextmanager
def parent_run(
    destination: Destination | None, name: str, shared: SharedStudy
) -> Iterator[ParentRun | None]:
    """Each command gets a new parent, since MLflow cannot change a run's settings to those of a
    new winner."""
    if destination is None:
        yield None
        return
    store, experiment = destination.store, destination.experiment
    tags = {_STUDY_TAG: shared.study.study_name, _STUDY_ID_TAG: shared.id}
    run_id = start_run(store, experiment, name, kind="sweep", parent=destination.parent, tags=tags)
    with ending(store, run_id):
        yield ParentRun(store, experiment, run_id, tags)

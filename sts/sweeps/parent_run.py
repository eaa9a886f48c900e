"""A sweep in MLflow: a parent run that stands for the winner, with a child for each trial."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from optuna.trial import FrozenTrial

from sts.runner import RunSpec
from sts.sweeps.objective import Outcome
from sts.sweeps.space import describe
from sts.sweeps.study import SharedStudy
from sts.tracking.lifecycle import KIND_TAG, ending, start_run
from sts.tracking.lookup_store import PARENT_TAG, search
from sts.tracking.runs import Destination, log_metrics, log_spec
from sts.tracking.store import Store

_STUDY_TAG = "sts.study"
_STUDY_ID_TAG = "sts.study_id"
_LONGEST_TAG = 2_000


@dataclass(frozen=True)
class ParentRun:
    store: Store
    experiment: str
    id: str
    tags: dict[str, str]

    def log_trial(self, spec: RunSpec, trial: FrozenTrial, outcome: Outcome) -> None:
        """Settings and metrics only."""
        name = f"trial {trial.number}: {describe(trial.params)}"
        tags = self.tags | ({"sts.error": outcome.error[:_LONGEST_TAG]} if outcome.error else {})
        child = start_run(
            self.store, self.experiment, name, kind="trial", parent=self.id, tags=tags
        )
        log_spec(self.store, child, replace(spec, test=()))
        log_metrics(self.store, child, outcome.metrics)
        self.store.client.set_terminated(child, "FAILED" if outcome.error else "FINISHED")

    def adopt_trials(self) -> None:
        """Move here the trials that other commands ran, earlier or beside this one."""
        study = self.tags[_STUDY_ID_TAG]
        query = f"tags.`{KIND_TAG}` = 'trial' and tags.`{_STUDY_ID_TAG}` = '{study}'"
        for child in search(self.store, query, self.experiment):
            if child.data.tags.get(PARENT_TAG) != self.id:
                self.store.client.set_tag(child.info.run_id, PARENT_TAG, self.id)

    def log_winner(self, spec: RunSpec, trial: FrozenTrial, overrides: str) -> None:
        log_spec(self.store, self.id, spec)
        self.store.client.set_tag(self.id, "sts.best_trial", trial.number)
        self.store.client.set_tag(self.id, "sts.best_overrides", overrides[:_LONGEST_TAG])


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

"""Optuna's ask and tell, such that a study goes on after a kill as if there had been none."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from optuna import Study, Trial
from optuna.samplers import TPESampler
from optuna.trial import FrozenTrial, TrialState

from sts.analysis.wording import figure
from sts.sweeps.objective import OBJECTIVE, Outcome
from sts.sweeps.space import Space, Values, describe
from sts.sweeps.storage import NoScoreError

log = logging.getLogger(__name__)

ERROR = "error"
_FAILURES_THAT_SHOW_A_MISTAKE = 5
# A trial that is cut short this often may be the cause, as by using up the memory.
_MOST_ATTEMPTS = 2


def search(
    study: Study,
    space: Space,
    score_all: Callable[[Sequence[Values]], Iterator[Outcome]],
    *,
    total: int,
    batch: int,
    seed: int,
) -> Iterator[tuple[FrozenTrial, Outcome]]:
    """Run trials, `batch` at a time, until the study has `total`. Yields each once it is stored."""
    for left in study.get_trials(states=[TrialState.RUNNING]):
        log.info("Trial %d was cut short, and does not count.", left.number)
        study.tell(left.number, state=TrialState.FAIL)
    if done := len(finished_trials(study)):
        log.info("Resuming the study %s, which has %d trials.", study.study_name, done)

    while done < total:
        positions = range(done, min(done + batch, total))
        trials = [_ask(study, space, seed, position) for position in positions]
        hopeless = [trial for trial in trials if _attempts(study, trial) >= _MOST_ATTEMPTS]
        outcomes = score_all([space.fixed | t.params for t in trials if t not in hopeless])
        for trial in trials:
            outcome = (
                Outcome({}, "It was cut short twice.") if trial in hopeless else next(outcomes)
            )
            told = _tell(study, trial, outcome)
            done += 1
            _report(study, told, f"{done} of {total}")
            yield told, outcome
        # Lets an executor see that its work has ended.
        next(outcomes, None)
        if done >= _FAILURES_THAT_SHOW_A_MISTAKE:
            winner(study)


def finished_trials(study: Study) -> list[FrozenTrial]:
    """Those with a score, or with a reason for having none."""
    ended = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE, TrialState.FAIL])
    return [trial for trial in ended if trial.value is not None or ERROR in trial.user_attrs]


def winner(study: Study) -> FrozenTrial:
    """Of equals the earliest, so that the learner's own values are given up only for a gain."""
    trials = finished_trials(study)
    if scored := [trial for trial in trials if trial.value is not None]:
        return max(scored, key=lambda trial: trial.values[0])
    raise NoScoreError(
        f"No trial of {len(trials)} has a score. The first: {trials[0].user_attrs[ERROR]}"
    )


def _ask(study: Study, space: Space, seed: int, position: int) -> Trial:
    # A sampler keeps its random state in memory, and a new one would begin its sequence again.
    # With a seed for each position, a proposal depends on the stored trials alone.
    study.sampler = TPESampler(seed=int(np.random.default_rng([seed, position]).integers(2**32)))
    if position == 0 and not study.get_trials(states=[TrialState.WAITING]):
        study.enqueue_trial(space.start)
    return study.ask(space.distributions)


def _attempts(study: Study, trial: Trial) -> int:
    failed = study.get_trials(deepcopy=False, states=[TrialState.FAIL])
    return sum(each.params == trial.params and ERROR not in each.user_attrs for each in failed)


def _tell(study: Study, trial: Trial, outcome: Outcome) -> FrozenTrial:
    if outcome.error is None:
        return study.tell(trial, outcome.metrics[OBJECTIVE])
    trial.set_user_attr(ERROR, outcome.error)
    return study.tell(trial, state=TrialState.FAIL)


def _report(study: Study, trial: FrozenTrial, count: str) -> None:
    if trial.value is None:
        result = f"failed: {trial.user_attrs[ERROR].strip().partition(chr(10))[0]}"
    else:
        result = f"r {figure(trial.value)}, best {figure(winner(study).value)}"
    log.info("Trial %d (%s) %s: %s", trial.number, count, describe(trial.params), result)

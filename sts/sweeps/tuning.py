"""One sweep from end to end: the trials, then one run of the winner."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from optuna.trial import FrozenTrial

from sts.parallel.executor import Executor, InProcess, Processes, worker_count
from sts.runner import RunRecord, RunSpec, run
from sts.storage.atomic import write_text
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.history import save_history
from sts.sweeps.launcher import LauncherJobs
from sts.sweeps.objective import OBJECTIVE, Outcome, extract_once, score, tuning_spec
from sts.sweeps.overrides import winning_overrides
from sts.sweeps.parent_run import parent_run
from sts.sweeps.search import finished_trials, search, winner
from sts.sweeps.settings import SweepSettings
from sts.sweeps.space import Space, Values, with_values
from sts.sweeps.study import SharedStudy, open_study
from sts.tracking.runs import Destination, log_results, save_run


@dataclass(frozen=True, kw_only=True)
class SweepResult:
    record: RunRecord
    """Of the winner, refitted on all training pairs and tested."""
    values: Values
    overrides: str
    """Repeats the winner's run when pasted after `sts run`."""
    trial: int
    trials: int
    run_id: str | None


def tune(
    spec: RunSpec,
    settings: SweepSettings,
    folder: Path,
    destination: Destination | None = None,
    *,
    executor: Executor | None = None,
    typed: Sequence[str] = (),
) -> SweepResult:
    """Bring the study up to `settings.trials`, and leave the winner's run in `folder`.

    `executor` runs the trials in place of local processes. `typed` are the overrides behind `spec`.
    """
    space = Space.parse(settings.space, spec.learner)
    # Without the storage's URL, which may hold a password.
    recorded = {key: value for key, value in asdict(settings).items() if key != "storage"}
    spec = replace(spec, config={**spec.config, "sweep": recorded})
    tuning = tuning_spec(spec, settings.max_pairs)
    fingerprints = fingerprint(tuning, space), fingerprint(tuning, space, format_version=1)
    with (
        open_study(settings.storage, settings.study, *fingerprints) as shared,
        parent_run(destination, spec.name, shared) as parent,
    ):
        features = extract_once(tuning)
        tuning = replace(tuning, features=features)
        for trial, outcome in _run_trials(shared, space, tuning, settings, executor):
            if parent:
                parent.log_trial(with_values(tuning, space.fixed | trial.params), trial, outcome)

        if parent:
            with shared.turn():
                parent.adopt_trials()
        study = shared.study
        best = winner(study)
        values = {key: best.params[key] for key in space.distributions} | space.fixed
        overrides = shlex.join(winning_overrides(typed, spec, values))
        final = with_values(replace(spec, features=features), values)
        if parent:
            parent.log_winner(final, best, overrides)
        record = run(final)
        record.metrics.values.setdefault(OBJECTIVE, best.values[0])
        best_file = folder / "best_overrides.txt"
        write_text(best_file, overrides + "\n")
        written = [best_file, *save_history(study, folder), *save_run(record, folder)]
        if parent:
            log_results(parent.store, parent.id, record, written, folder)
        return SweepResult(
            record=record,
            values=values,
            overrides=overrides,
            trial=best.number,
            trials=len(finished_trials(study)),
            run_id=parent.id if parent else None,
        )


def _run_trials(
    shared: SharedStudy,
    space: Space,
    spec: RunSpec,
    settings: SweepSettings,
    executor: Executor | None,
) -> Iterator[tuple[FrozenTrial, Outcome]]:
    batch = settings.parallel or 1
    executor = executor or (Processes(batch) if batch > 1 else InProcess())
    # Trials share the cores, unless each job has its own. joblib shares BLAS's threads likewise.
    if not (isinstance(executor, LauncherJobs) and executor.is_slurm):
        spec = replace(spec, workers=max(1, worker_count(spec.workers) // batch))
    score_all = partial(executor.map, partial(score, spec))
    return search(shared, space, score_all, total=settings.trials, batch=batch, seed=spec.seed)

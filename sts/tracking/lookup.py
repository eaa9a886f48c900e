"""From what a user calls a run (its folder, MLflow id or name) to its record.

MLflow is imported only for a reference that is not a folder.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sts.analysis.ablation import is_ablation
from sts.errors import StsError
from sts.runner.folder import RUN_MANIFEST, load_record
from sts.runner.record import RunRecord
from sts.tracking.frame import load_runs

__all__ = ["find_runs", "load_runs", "run_folder"]

log = logging.getLogger(__name__)

_SHORT_ID = 8
_DEEPEST_JOB = 3  # As in outputs/DATE/TIME/JOB.


class _Found(NamedTuple):
    folder: Path
    label: str
    """What tells it from another run of the same name."""


def run_folder(reference: str | Path) -> Path:
    """The folder with the files of a run, sweep or ablation, downloaded if the store is remote.

    `reference` is that folder, an MLflow id, the start of one, or a name, which stands for the
    latest finished run that has it.
    """
    if folder := _as_folder(reference):
        return folder
    from sts.tracking.search import artifact_folder, locate

    return artifact_folder(*locate(str(reference)))


def find_runs(references: Iterable[str | Path]) -> list[RunRecord]:
    """The records, under distinct names. A multirun stands for its jobs, a sweep for its winner."""
    if isinstance(references, str | Path):
        references = [references]
    found = [each for reference in references for each in _expand(reference)]
    records = [load_record(each.folder) for each in found]
    shared = Counter(record.name for record in records)
    names: list[str] = []
    for record, each in zip(records, found, strict=True):
        name = base = record.name if shared[record.name] == 1 else f"{record.name} ({each.label})"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} #{copy}"
        names.append(name)
    return [replace(record, name=name) for record, name in zip(records, names, strict=True)]


def _as_folder(reference: str | Path) -> Path | None:
    if not str(reference).strip():
        raise StsError("A run is named by its folder, id or name, and this one is blank.")
    path = Path(reference).expanduser() if str(reference).startswith("~/") else Path(reference)
    if not path.is_dir():
        return None
    # A folder that merely shares its name with a run must not hide it.
    return path if is_ablation(path) or next(_runs_under(path), None) else None


def _expand(reference: str | Path) -> list[_Found]:
    if folder := _as_folder(reference):
        _refuse_ablation(reference, folder)
        _warn_of_unfinished_jobs(folder)
        return [_Found(each, _folder_label(each)) for each in _runs_under(folder)]
    from sts.tracking.search import artifact_folder, locate, recorded_runs

    store, run = locate(str(reference))
    found = [
        _Found(folder, each.info.run_id[:_SHORT_ID]) for each, folder in recorded_runs(store, run)
    ]
    if not found:
        _refuse_ablation(reference, artifact_folder(store, run))
        raise StsError(
            f"The run {reference} ({run.info.status.lower()}) holds no predictions. Only finished "
            "runs and the winners of sweeps do."
        )
    return found


def _runs_under(folder: Path, depth: int = _DEEPEST_JOB) -> Iterator[Path]:
    if (folder / RUN_MANIFEST).is_file():
        yield folder
    elif depth:
        inner = (each for each in folder.iterdir() if each.is_dir() and each.name[0] != ".")
        # Job 10 comes after job 9.
        for each in sorted(inner, key=lambda path: (len(path.name), path.name)):
            yield from _runs_under(each, depth - 1)


def _warn_of_unfinished_jobs(folder: Path) -> None:
    if (folder / "multirun.yaml").is_file() and not (folder / RUN_MANIFEST).is_file():
        for job in sorted(folder.glob("[0-9]*")):
            if job.is_dir() and not next(_runs_under(job), None):
                log.warning("The job in %s did not finish, and is left out.", job)


def _refuse_ablation(reference: str | Path, folder: Path) -> None:
    if is_ablation(folder):
        raise StsError(f"{reference} is an ablation, which holds no predictions of its own.")


def _folder_label(folder: Path) -> str:
    folder = folder.resolve()
    return f"{folder.parent.name}/{folder.name}" if folder.name.isdigit() else folder.name

"""Finds the record of a run by its folder, MLflow id or name. A folder needs no MLflow."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlparse
from urllib.request import url2pathname

from sts.analysis.ablation import is_ablation
from sts.errors import StsError
from sts.runner.folder import RUN_MANIFEST, load_record
from sts.runner.record import RunRecord
from sts.storage.cache_folders import cached_folder
from sts.tracking import tags

if TYPE_CHECKING:
    from mlflow.entities import Run

    from sts.tracking.store import Store

log = logging.getLogger(__name__)

_SHORT_ID = 8
_DEEPEST_JOB = 3  # As in outputs/DATE/TIME/JOB.


def find_runs(references: Iterable[str | Path]) -> list[RunRecord]:
    """Load the records of runs.

    Args:
        references: For each run its folder, its MLflow id, the start of that id, or its name. A
            name stands for the latest finished run that has it, a multirun for its jobs, and a
            sweep for its winner.

    Returns:
        The records in the order given. Where names clash, the folder or id is added to them.

    Raises:
        StsError: If a reference matches no run, or one without predictions.
    """
    if isinstance(references, str | Path):
        references = [references]
    found = [(load_record(folder), label) for each in references for folder, label in _expand(each)]
    uses = Counter(record.name for record, _ in found)
    copies: Counter[str] = Counter()
    records = []
    for record, label in found:
        name = record.name if uses[record.name] == 1 else f"{record.name} ({label})"
        copies[name] += 1
        suffix = f" #{copies[name]}" if copies[name] > 1 else ""
        records.append(replace(record, name=name + suffix))
    return records


def run_folder(reference: str | Path) -> Path:
    """Return the folder of a run, sweep or ablation that is named as for `find_runs`."""
    return _as_folder(reference) or artifact_folder(*_locate(str(reference)))


def artifact_folder(store: "Store", run: "Run") -> Path:
    """Return the folder with a run's files, which are downloaded if the store is remote."""
    location = urlparse(run.info.artifact_uri)
    if location.scheme in ("", "file"):
        return Path(url2pathname(location.path) if location.scheme else run.info.artifact_uri)
    run_id = run.info.run_id
    files = sorted(each.path for each in store.client.list_artifacts(run_id))

    def download(folder: Path) -> None:
        if files:
            log.info("Downloading the files of %s", run.info.run_name)
            store.client.download_artifacts(run_id, "", str(folder))

    # A run that is still going gains files, and one that is resumed ends anew.
    return cached_folder(f"run {run_id}", {"files": files, "ended": run.info.end_time}, download)


def _expand(reference: str | Path) -> list[tuple[Path, str]]:
    """Return the folder of each record behind a reference, with a label to tell it from others."""
    if folder := _as_folder(reference):
        _refuse_ablation(reference, folder)
        _warn_of_unfinished_jobs(folder)
        return [(each, _folder_label(each)) for each in _runs_under(folder)]
    store, run = _locate(str(reference))
    if found := list(_recorded_runs(store, run)):
        return found
    _refuse_ablation(reference, artifact_folder(store, run))
    raise StsError(
        f"The run {reference} ({run.info.status.lower()}) holds no predictions. Only finished "
        "runs and the winners of sweeps do."
    )


def _refuse_ablation(reference: str | Path, folder: Path) -> None:
    if is_ablation(folder):
        raise StsError(f"{reference} is an ablation, which holds no predictions of its own.")


def _as_folder(reference: str | Path) -> Path | None:
    if not str(reference).strip():
        raise StsError("A run is named by its folder, id or name, and this one is blank.")
    path = Path(reference).expanduser() if str(reference).startswith("~/") else Path(reference)
    # A folder that merely shares its name with a run must not hide it.
    return path if path.is_dir() and (is_ablation(path) or any(_runs_under(path))) else None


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
            if job.is_dir() and not any(_runs_under(job)):
                log.warning("The job in %s did not finish, and is left out.", job)


def _folder_label(folder: Path) -> str:
    folder = folder.resolve()
    return f"{folder.parent.name}/{folder.name}" if folder.name.isdigit() else folder.name


def _locate(reference: str) -> "tuple[Store, Run]":
    """Find in the store the run with this name, or else the one whose id starts so."""
    from sts.tracking.store import open_store

    unknown = f"{reference} is not the folder, id or name of a run."
    try:
        store = open_store(create=False)
    except StsError as error:
        raise StsError(f"{unknown} {error}") from error
    # MLflow's filters cannot hold every character, so those are matched loosely and checked here.
    pattern = re.sub(r"[^A-Za-z0-9 .,=-]", "_", reference)
    named = store.search(f"attributes.run_name LIKE '{pattern}'")
    if named := [run for run in named if run.info.run_name == reference]:
        return store, _latest_finished(named, reference)
    if re.fullmatch(r"[0-9a-f]{4,32}", reference):
        matches = store.search(f"attributes.run_id LIKE '{reference}%'")
        if len(matches) > 1:
            ids = ", ".join(run.info.run_id for run in matches[:3])
            raise StsError(f"{len(matches)} run ids start with {reference}, such as {ids}.")
        if matches:
            return store, matches[0]
    raise StsError(f"{unknown} `sts ui` shows the runs.")


def _latest_finished(named: "list[Run]", name: str) -> "Run":
    whole = [run for run in named if run.data.tags.get(tags.KIND) not in tags.METRICS_ONLY] or named
    finished = [run for run in whole if run.info.status == "FINISHED"]
    if not finished:
        latest = whole[0].info
        raise StsError(
            f"No run named {name} has finished; the latest, {latest.run_id}, has the status "
            f"{latest.status.lower()}."
        )
    if len(whole) > 1:
        message = "%d runs are named %s; using the latest that finished, %s."
        log.info(message, len(whole), name, finished[0].info.run_id)
    return finished[0]


def _recorded_runs(store: "Store", run: "Run") -> Iterator[tuple[Path, str]]:
    """Yield the run's folder and short id if it holds a record, or else those of its children."""
    folder = artifact_folder(store, run)
    if (folder / RUN_MANIFEST).is_file():
        yield folder, run.info.run_id[:_SHORT_ID]
        return
    for child in reversed(store.search(f"tags.`{tags.PARENT}` = '{run.info.run_id}'")):
        if child.data.tags.get(tags.KIND) in tags.METRICS_ONLY:
            continue
        if child.info.status == "FINISHED":
            yield from _recorded_runs(store, child)
        else:
            log.warning("%s is left out: %s.", child.info.run_name, child.info.status.lower())

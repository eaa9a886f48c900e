"""Starting runs, and making sure that each ends with a status that tells the truth."""

import getpass
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from filelock import FileLock

from sts.errors import StsError
from sts.parallel.launch import Launch
from sts.storage.atomic import write_text
from sts.tracking.entries import log_settings

if TYPE_CHECKING:
    from mlflow.entities import Run

    from sts.tracking.store import Store

FORMAT_VERSION = 2
FORMAT_TAG = "sts.format_version"
KIND_TAG = "sts.kind"
PARENT_TAG = "mlflow.parentRunId"
_LAUNCH_TAG = "sts.launch"
_HOST_TAG = "sts.host"
_PROCESS_TAG = "sts.process"


def start_run(
    store: "Store",
    experiment: str,
    name: str,
    *,
    kind: str = "run",
    parent: str | None = None,
    tags: Mapping[str, str] | None = None,
) -> str:
    """Create a running run and return its id."""
    launch = Launch.current()
    all_tags = {
        FORMAT_TAG: str(FORMAT_VERSION),
        KIND_TAG: kind,
        _LAUNCH_TAG: launch.id,
        _HOST_TAG: launch.host,
        _PROCESS_TAG: str(launch.process),
        "mlflow.user": _user(),
        "mlflow.source.name": "sts",
        **({PARENT_TAG: parent} if parent else {}),
        **(tags or {}),
    }
    experiment_id = store.experiment_id(experiment)
    return store.client.create_run(experiment_id, tags=all_tags, run_name=name).info.run_id


@contextmanager
def ending(store: "Store", run_id: str) -> Iterator[str]:
    """End the run as finished, failed or killed, according to how the block ends."""
    try:
        yield run_id
    except BaseException as error:
        message = f"{type(error).__name__}: {error}" if isinstance(error, Exception) else None
        with suppress(StsError):  # A store that has failed must not hide the first error.
            end_run(store, run_id, _status_after(error), message)
        raise
    end_run(store, run_id, "FINISHED")


def end_run(store: "Store", run_id: str, status: str, error: str | None = None) -> None:
    if error is not None:
        log_settings(store, run_id, parameters={}, tags={"sts.error": error})
    store.client.set_terminated(run_id, status)


def adopt_runs(store: "Store", parent: str, query: str, experiment: str) -> None:
    """Make children of `parent` of the runs that match an MLflow filter."""
    for run in store.search(query, experiment):
        if run.data.tags.get(PARENT_TAG) != parent:
            store.client.set_tag(run.info.run_id, PARENT_TAG, parent)


def multirun_parent(store: "Store", experiment: str, name: str, folder: Path) -> str:
    """The id of a multirun's parent. The first job creates it, and the others find it on disk."""
    marker = folder / f".parent-{Launch.current().id}"
    with FileLock(f"{marker}.lock"):
        if not marker.exists():
            write_text(marker, start_run(store, experiment, name, kind="multirun"))
        return marker.read_text(encoding="utf-8")


def end_launch(store: "Store", error: BaseException | None) -> None:
    """End what a command left running: its parent, and jobs that were stopped from outside."""
    for run in _running(store, _LAUNCH_TAG, Launch.current().id):
        end_run(store, run.info.run_id, _status_after(error))


def mark_abandoned_runs(store: "Store") -> None:
    """A process that is killed outright cannot say so; the next one on its machine does."""
    # Not the launch's host: on a cluster's node, that is the machine which submitted the job.
    for run in _running(store, _HOST_TAG, socket.gethostname()):
        if not psutil.pid_exists(int(run.data.tags[_PROCESS_TAG])):
            end_run(store, run.info.run_id, "KILLED")


def _status_after(error: BaseException | None) -> str:
    if error is None:
        return "FINISHED"
    return "FAILED" if isinstance(error, Exception) else "KILLED"


def _running(store: "Store", tag: str, value: str) -> list["Run"]:
    return store.search(f"attributes.status = 'RUNNING' and tags.`{tag}` = '{value}'")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"

"""Finding runs in the MLflow store, and their files."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from mlflow.entities import Run

from sts.errors import StsError
from sts.runner.folder import RUN_MANIFEST
from sts.storage.cache_folders import derived
from sts.tracking.lifecycle import KIND_TAG, PARENT_TAG
from sts.tracking.store import Store, open_store

log = logging.getLogger(__name__)

_ID_OR_ITS_START = re.compile(r"[0-9a-f]{4,32}")
# Children that hold only metrics.
_LIGHT_KINDS = ("trial", "variant")


def locate(reference: str) -> tuple[Store, Run]:
    """The run with this name, or else the one whose id starts so."""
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
    if _ID_OR_ITS_START.fullmatch(reference):
        matches = store.search(f"attributes.run_id LIKE '{reference}%'")
        if len(matches) > 1:
            ids = ", ".join(run.info.run_id for run in matches[:3])
            raise StsError(f"{len(matches)} run ids start with {reference}, such as {ids}.")
        if matches:
            return store, matches[0]
    raise StsError(f"{unknown} `sts ui` shows the runs.")


def recorded_runs(store: Store, run: Run) -> Iterator[tuple[Run, Path]]:
    """The run with its folder if it holds a record, and otherwise its children that do."""
    folder = artifact_folder(store, run)
    if (folder / RUN_MANIFEST).is_file():
        yield run, folder
        return
    for child in reversed(store.search(f"tags.`{PARENT_TAG}` = '{run.info.run_id}'")):
        if child.data.tags.get(KIND_TAG) in _LIGHT_KINDS:
            continue
        if child.info.status == "FINISHED":
            yield from recorded_runs(store, child)
        else:
            log.warning("%s is left out: %s.", child.info.run_name, child.info.status.lower())


def artifact_folder(store: Store, run: Run) -> Path:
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
    return derived(f"run {run_id}", {"files": files, "ended": run.info.end_time}, download)


def _latest_finished(named: list[Run], name: str) -> Run:
    whole = [run for run in named if run.data.tags.get(KIND_TAG) not in _LIGHT_KINDS] or named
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

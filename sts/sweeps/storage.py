"""Where studies are kept: any Optuna database, by default SQLite beside the MLflow store."""

import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import optuna
from filelock import FileLock, Timeout
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from sts.support.digests import json_sha256
from sts.support.errors import ConfigError, FormatError
from sts.support.files import atomic_file
from sts.support.settings import cache_dir

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_SECONDS_TO_WAIT_FOR_SQLITE = 120

# Optuna announces every study and trial.
optuna.logging.set_verbosity(optuna.logging.WARNING)


@contextmanager
def open_study(
    url: str | None, name: str | None, fingerprint: dict[str, str]
) -> Iterator[optuna.Study]:
    """The study, created if need be, and held by this process alone until the block ends."""
    url = str(url or _default_url())
    name = str(name or f"sts-{json_sha256([FORMAT_VERSION, fingerprint])[:16]}")
    with ExitStack() as stack:
        with _lock(url, ""):
            storage = _connect(url)
        stack.callback(storage.engine.dispose)
        stack.enter_context(_sole_use(_lock(url, name), name))
        study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
        if "sts" not in study.user_attrs and not study.trials:
            identity = {"id": uuid.uuid4().hex, "fingerprint": fingerprint}
            study.set_user_attr("sts", {"format_version": FORMAT_VERSION, **identity})
        _check_identity(study, fingerprint)
        try:
            yield study
        except NoScoreError:
            # It holds nothing of use, and would be in the way once the mistake is mended.
            optuna.delete_study(study_name=name, storage=storage)
            raise


class NoScoreError(ConfigError):
    """Every trial of a study has failed."""


def study_id(study: optuna.Study) -> str:
    """Unlike the name, this differs between databases."""
    return study.user_attrs["sts"]["id"]


def _check_identity(study: optuna.Study, fingerprint: dict[str, str]) -> None:
    name, stored = study.study_name, study.user_attrs.get("sts")
    advice = "Choose another sweep.study, or leave it out."
    if stored is None or study.directions != [optuna.study.StudyDirection.MAXIMIZE]:
        raise ConfigError(f"The study {name} was not made by sts. {advice}")
    if stored["format_version"] > FORMAT_VERSION:
        raise FormatError(
            f"The study {name} is in format {stored['format_version']}, and this release of sts "
            f"reads formats up to {FORMAT_VERSION}. Upgrade sts."
        )
    if changed := [
        part for part in fingerprint if stored["fingerprint"][part] != fingerprint[part]
    ]:
        raise ConfigError(
            f"The study {name} differs from this sweep in its {' and '.join(changed)}. {advice}"
        )


def _connect(url: str) -> RDBStorage:
    try:
        if (database := _sqlite_path(url)) is None:
            return RDBStorage(url)
        if not database.exists():
            # Moved in whole: Optuna cannot open a database whose creation was cut short.
            with atomic_file(database) as staging:
                RDBStorage(_sqlite_url(staging)).engine.dispose()
        waiting = {"connect_args": {"timeout": _SECONDS_TO_WAIT_FOR_SQLITE}}
        return RDBStorage(url, engine_kwargs=waiting)
    except (SQLAlchemyError, StorageInternalError, ImportError, RuntimeError) as error:
        reason = str(error.__cause__ or error).splitlines()[0]
        # As a URL object, it prints without its password.
        raise ConfigError(f"Cannot open the study storage {make_url(url)}: {reason}") from error


def _lock(url: str, study: str) -> FileLock:
    """The system frees such a lock when its holder dies, however it dies."""
    database = _sqlite_path(url)
    folder = database.parent / ".locks" if database else cache_dir() / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{json_sha256([database.name if database else url, study])[:16]}")


@contextmanager
def _sole_use(lock: FileLock, name: str) -> Iterator[None]:
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for the other command that is running the study %s.", name)
        held = lock.acquire()
    with held:
        yield


def _default_url() -> str:
    tracking = os.environ.get("MLFLOW_TRACKING_URI", "")
    beside = _sqlite_path(tracking) if tracking.startswith("sqlite:") else None
    return _sqlite_url((beside.parent if beside else Path("mlruns").resolve()) / "optuna.db")


def _sqlite_url(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def _sqlite_path(url: str) -> Path | None:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise ConfigError("sweep.storage must be a URL, such as sqlite:///studies.db.") from None
    if parsed.get_backend_name() != "sqlite" or parsed.database in (None, "", ":memory:"):
        return None
    return Path(str(parsed.database)).resolve()

"""The MLflow store: `MLFLOW_TRACKING_URI`, or SQLite in `mlruns/` under the working directory."""

import logging
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from sts.support.errors import ConfigError, StsError
from sts.support.files import atomic_file, write_text

log = logging.getLogger(__name__)

_DATABASE = "mlflow.db"
_LAST_LOCATION = "location.txt"
_STORED_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
)

# MLflow announces every migration of a new database.
for _name in ("alembic", "mlflow"):
    logging.getLogger(_name).setLevel(logging.WARNING)


@dataclass(frozen=True)
class Store:
    uri: str
    client: MlflowClient
    folder: Path | None
    """Of the default store; None for one that the user configured."""

    def experiment_id(self, name: str) -> str:
        """Of the experiment with this name, which is created if need be."""
        if (experiment := self.client.get_experiment_by_name(name)) is None:
            location = (self.folder / "artifacts").as_uri() if self.folder else None
            try:
                return self.client.create_experiment(name, artifact_location=location)
            except MlflowException:
                # Another run may have been quicker.
                if (experiment := self.client.get_experiment_by_name(name)) is None:
                    raise
        if experiment.lifecycle_stage == "deleted":
            raise ConfigError(
                f"The MLflow experiment {name!r} was deleted. Restore it, or choose another with "
                "tracking.experiment=NAME."
            )
        return experiment.experiment_id


def open_store(create: bool = True) -> Store:
    uri, folder = os.environ.get("MLFLOW_TRACKING_URI"), None
    if not uri:
        folder = Path("mlruns").resolve()
        if not create and not (folder / _DATABASE).exists():
            raise StsError(
                f"There are no runs in {folder}. Go to the folder where you ran `sts run`, or set "
                "MLFLOW_TRACKING_URI."
            )
        uri = _sqlite_uri(folder / _DATABASE)
    try:
        if local := folder / _DATABASE if folder else _sqlite_path(uri):
            _prepare_database(local, is_default=folder is not None)
        return Store(uri, MlflowClient(uri), folder)
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        reason = str(error).splitlines()[0]
        raise StsError(
            f"Cannot open the MLflow store {folder or 'in MLFLOW_TRACKING_URI'}: {reason}"
        ) from error


def _sqlite_uri(path: Path) -> str:
    # Unquoted, a `?` or `%` in the path would silently open another file.
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def _sqlite_path(uri: str) -> Path | None:
    from sqlalchemy import make_url

    database = make_url(uri).database if uri.startswith("sqlite:") else None
    return Path(database) if database and database != ":memory:" else None


def _prepare_database(database: Path, is_default: bool) -> None:
    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_name(f".{database.name}.lock")):
        if not database.exists():
            _create_database(database)
        if is_default:
            _follow_move(database.parent)


def _create_database(database: Path) -> None:
    """Built elsewhere and moved in whole: MLflow cannot open one whose creation was cut short."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    log.info("Creating the MLflow store %s", database)
    with tempfile.TemporaryDirectory() as scratch, atomic_file(database) as staging:
        draft = Path(scratch) / _DATABASE
        SqlAlchemyStore(_sqlite_uri(draft), database.resolve().parent.as_uri()).engine.dispose()
        shutil.copyfile(draft, staging)


def _follow_move(folder: Path) -> None:
    """MLflow keeps absolute artifact locations, so those of a moved folder are rewritten."""
    marker, here = folder / _LAST_LOCATION, folder.as_uri() + "/"
    before = marker.read_text(encoding="utf-8") if marker.exists() else None
    if before == here:
        return
    if before:
        with closing(sqlite3.connect(folder / _DATABASE, timeout=60)) as database, database:
            for table, column in _STORED_LOCATIONS:
                database.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1) "
                    f"WHERE substr({column}, 1, length(:before)) = :before",
                    {"here": here, "before": before},
                )
    write_text(marker, here)

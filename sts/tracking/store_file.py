"""A store that is a SQLite file: created whole, and still right after its folder has moved."""

import logging
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from sts.storage.atomic import atomic_file, write_text
from sts.storage.urls import sqlite_url

log = logging.getLogger(__name__)

DATABASE = "mlflow.db"
_LAST_LOCATION = "location.txt"
_STORED_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def is_default_store(database: Path) -> bool:
    """Whether it is, or was, the store of some working directory."""
    return database.name == DATABASE and database.with_name(_LAST_LOCATION).exists()


def prepare_database(database: Path, is_default: bool) -> None:
    """Writes only if it has to, so that a read-only store can be read."""
    folder = database.parent
    if database.exists() and not (is_default and _last_location(folder) != _location(folder)):
        return
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_name(f".{database.name}.lock")):
        if not database.exists():
            _create_database(database)
        if is_default:
            _follow_move(folder)


def _create_database(database: Path) -> None:
    """Built elsewhere and moved in whole: MLflow cannot open one whose creation was cut short."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    log.info("Creating the MLflow store %s", database)
    with tempfile.TemporaryDirectory(prefix="sts-") as scratch, atomic_file(database) as staging:
        draft = Path(scratch) / DATABASE
        SqlAlchemyStore(sqlite_url(draft), database.parent.as_uri()).engine.dispose()
        shutil.copyfile(draft, staging)


def _follow_move(folder: Path) -> None:
    """MLflow keeps absolute artifact locations, so those of a moved folder are rewritten."""
    before, here = _last_location(folder), _location(folder)
    if before == here:
        return
    if before:
        with closing(sqlite3.connect(folder / DATABASE, timeout=60)) as database, database:
            for table, column in _STORED_LOCATIONS:
                database.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1) "
                    f"WHERE substr({column}, 1, length(:before)) = :before",
                    {"here": here, "before": before},
                )
    write_text(folder / _LAST_LOCATION, here)


def _location(folder: Path) -> str:
    return folder.as_uri() + "/"


def _last_location(folder: Path) -> str | None:
    marker = folder / _LAST_LOCATION
    return marker.read_text(encoding="utf-8") if marker.exists() else None

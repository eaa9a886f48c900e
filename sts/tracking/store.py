"""The MLflow store: `MLFLOW_TRACKING_URI`, or SQLite in `mlruns/` under the working directory."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from sts.errors import ConfigError, StsError
from sts.storage.urls import (
    SECONDS_TO_CONNECT,
    database_url,
    failure_reason,
    sqlite_path,
    sqlite_url,
    without_passwords,
)
from sts.tracking.store_file import DATABASE, is_default_store, prepare_database

_VARIABLE = "MLFLOW_TRACKING_URI"
_DATABASE_SERVERS = ("postgres", "mysql", "mssql")
_WEB_SERVERS = ("http://", "https://")
_PAGE = 1_000

# MLflow announces every migration of a new database.
for _name in ("alembic", "mlflow"):
    logging.getLogger(_name).setLevel(logging.WARNING)
# It also prints the traceback of a database's error, before it raises that error.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)
# Some 15 seconds for a server that has gone away, where MLflow would spend four minutes a request.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")


class StoreError(StsError):
    """The store is out of reach, read-only, full or damaged, or has refused a request."""


@dataclass(frozen=True)
class Store:
    uri: str = field(repr=False)
    client: MlflowClient
    """Its methods fail with a `StoreError`."""
    folder: Path | None
    """Of the default store; None for one that the user configured."""

    @property
    def is_web_server(self) -> bool:
        return self.uri.startswith(_WEB_SERVERS)

    def experiment_id(self, name: str) -> str:
        """Of the experiment with this name, which is created if need be."""
        if (experiment := self.client.get_experiment_by_name(name)) is None:
            location = (self.folder / "artifacts").as_uri() if self.folder else None
            try:
                return self.client.create_experiment(name, artifact_location=location)
            except StoreError:
                # Another run may have been quicker.
                if (experiment := self.client.get_experiment_by_name(name)) is None:
                    raise
        if experiment.lifecycle_stage == "deleted":
            raise ConfigError(
                f"The MLflow experiment {name!r} was deleted. Restore it, or choose another with "
                "tracking.experiment=NAME."
            )
        return experiment.experiment_id

    def search(self, query: str = "", experiment: str | None = None) -> list[Run]:
        """Every run that matches an MLflow filter, the latest first."""
        known = {each.name: each.experiment_id for each in _pages(self.client.search_experiments)}
        if experiment is not None and experiment not in known:
            raise StsError(f"There is no experiment {experiment!r}, only {', '.join(known)}.")
        ids = list(known.values()) if experiment is None else [known[experiment]]
        return _pages(partial(self.client.search_runs, ids, query)) if ids else []


def open_store(create: bool = True) -> Store:
    uri, folder = os.environ.get(_VARIABLE), None
    if not uri:
        folder = Path("mlruns").resolve()
        if not create and not (folder / DATABASE).exists():
            raise StsError(
                f"There are no runs in {folder}. Go to the folder where you ran `sts run`, or set "
                f"{_VARIABLE}."
            )
        uri = sqlite_url(folder / DATABASE)
    with _store_errors(folder or uri, ImportError):
        if uri.startswith(_WEB_SERVERS):
            _reach_web_server(uri)
        elif uri.startswith(_DATABASE_SERVERS):
            uri = _reach_database(uri)
        elif uri.startswith("sqlite:") and (database := sqlite_path(database_url(uri, _VARIABLE))):
            folder = database.parent if is_default_store(database) else folder
            prepare_database(database, is_default=folder is not None)
            _reach_database(uri)
        return Store(uri, _GuardedClient(MlflowClient(uri), folder or uri), folder)


def _pages(search: Callable[..., Any]) -> list[Any]:
    found, token = [], None
    while True:
        page = search(max_results=_PAGE, page_token=token)
        found += page
        if not (token := page.token):
            return found


def _reach_web_server(uri: str) -> None:
    """One try, so that a wrong address or a server that is down shows at once."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    server = get_default_host_creds(uri)
    http_request(server, "/health", "GET", max_retries=0, timeout=SECONDS_TO_CONNECT)


def _reach_database(uri: str) -> str:
    """One try, where MLflow would go on for minutes. Returns the URI with its driver."""
    url = database_url(uri, _VARIABLE)
    create_engine(url, poolclass=NullPool).connect().close()
    return url.render_as_string(hide_password=False)


@contextmanager
def _store_errors(place: Path | str, *also: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, *also) as error:
        # Unchained, since MLflow's messages hold the URI with its password.
        raise StoreError(
            f"Cannot use the MLflow store {without_passwords(place)}: {failure_reason(error)}"
        ) from None


class _GuardedClient:
    def __init__(self, client: MlflowClient, place: Path | str) -> None:
        self._client, self._place = client, place

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return _store_errors(self._place)(getattr(self._client, name))

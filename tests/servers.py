"""A real PostgreSQL and a real MLflow server on loopback, as fixtures."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psycopg
import pytest

PASSWORD = "open-sesame"
_SECONDS_TO_START = 300


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, log, is_up, stop=signal.SIGKILL, **options):
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, stdout=output, stderr=subprocess.STDOUT, start_new_session=True, **options
        )
    try:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not is_up():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, stop)
        server.wait()


def answers(port, path):
    with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port, timeout=120)) as http:
        http.request("GET", path)
        return http.getresponse().status == 200
    return False


@pytest.fixture(scope="module")
def mlflow_server(tmp_path_factory, empty_store):
    """The address of a server that keeps the artifacts itself."""
    folder, port = tmp_path_factory.mktemp("mlflow"), free_port()
    shutil.copy(empty_store / "mlflow.db", folder)
    command = [sys.executable, "-m", "mlflow", "server", "--workers", "1", "--port", str(port)]
    command += ["--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "files"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(
        command, folder / "log", lambda: answers(port, "/health"), cwd=folder, env=environment
    ):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def postgres():
    """The URL of a server, without a database's name."""
    programs, port = _postgres_programs(), free_port()
    url = f"postgresql://sts:{PASSWORD}@127.0.0.1:{port}"
    # Not in pytest's folder, which only its owner may enter: PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="sts-postgres-") as scratch:
        folder, options = Path(scratch), {"cwd": scratch}
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            options["user"] = "nobody"
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        create = [programs / "initdb", "-D", "data", "-U", "sts", "--pwfile=password", "--no-sync"]
        create += ["--auth=scram-sha-256", "--no-locale", "--encoding=UTF8"]
        created = subprocess.run(create, capture_output=True, text=True, **options)
        assert created.returncode == 0, created.stderr

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(f"{url}/postgres"):
                return True
            return False

        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port)]
        serve += ["-k", "", "-F"]
        with serving(serve, folder / "log", is_up, signal.SIGQUIT, **options):
            yield url


def execute(database, statement):
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(statement)


def new_database(server):
    name = f"test_{uuid.uuid4().hex}"
    execute(f"{server}/postgres", f"CREATE DATABASE {name}")
    return f"{server}/{name}"


def _postgres_programs():
    folders = [Path(initdb).resolve().parent] if (initdb := shutil.which("initdb")) else []
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    for folder in [*folders, *Path("/usr/lib/postgresql").glob("*/bin")]:
        if (folder / "initdb").is_file():
            return folder
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up("needs PostgreSQL's server: initdb is not on the PATH or where pg_config says")

"""A run's model, called through MLflow as another program would call it."""

import csv
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import chdir, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import pytest

import sts
from sts.cli.main import main
from sts.tracking.store import open_store

PAIRS = [
    ("A man is playing a guitar.", "A man plays the guitar."),
    ("Shares fell on Monday.", "A cat sleeps."),
    ("NA", "null"),
    ("NA", "NA"),
    ("007", "7"),
    ("1e3", "1000.0"),
    ("", "rain"),
    ("Поезд опоздал на час", "Поезд опоздал"),
]
# A column of nothing but these is where a reader would guess at numbers.
NUMERALS = [("007", "7"), ("1e3", "1000"), ("1.50", "1.5")]
COLUMNS = ["text_a", "text_b"]


class Logged(NamedTuple):
    store: str
    uri: str
    model: sts.Model


@pytest.fixture(scope="module")
def logged(tmp_path_factory, empty_store):
    folder = tmp_path_factory.mktemp("serving")
    shutil.copytree(empty_store, folder / "mlruns")
    overrides = ["data.train=[sample-train/news]", "evaluate=both", "hydra.run.dir=run"]
    with chdir(folder):
        assert main(["run", *overrides]) == 0
        store = open_store()
    (run,) = store.client.search_runs([store.experiment_id("sts")])
    model = sts.load(folder / "run")
    shutil.rmtree(folder / "run")  # What is served must be the store's own copy.
    return Logged(store.uri, f"runs:/{run.info.run_id}/model", model)


@pytest.fixture(scope="module")
def port(logged, tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "server.log"
    command = ["mlflow", "models", "serve", "-m", logged.uri, "--env-manager", "local"]
    # MLflow starts a bare `uvicorn`.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            cwd=log.parent,
            env=os.environ | {"PATH": path, "MLFLOW_TRACKING_URI": logged.store},
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 300
        while not is_up(port):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield port
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def request(port, method, path, body=None, kind="application/json"):
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request(method, path, body and body.encode(), {"Content-Type": kind})
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def is_up(port):
    with suppress(ConnectionError):
        return request(port, "GET", "/ping")[0] == 200
    return False


def served(port, body, kind="application/json"):
    status, answer = request(port, "POST", "/invocations", body, kind)
    assert status == 200, answer
    return [row["similarity"] for row in json.loads(answer)["predictions"]]


def as_rows(pairs):
    return json.dumps({"dataframe_records": [{"text_a": a, "text_b": b} for a, b in pairs]})


def as_split(pairs):
    return json.dumps({"dataframe_split": {"columns": COLUMNS, "data": pairs}})


def as_csv(pairs):
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *pairs])
    return text.getvalue()


@pytest.mark.parametrize("pairs", [PAIRS, NUMERALS])
@pytest.mark.parametrize("encode", [as_rows, as_split])
def test_the_server_gives_the_models_scores(port, logged, encode, pairs):
    assert served(port, encode(pairs)) == pytest.approx(logged.model.predict(pairs), abs=1e-9)


def test_a_request_can_ask_for_intervals(port, logged):
    def asked(level):
        body = json.loads(as_rows(PAIRS)) | {"params": {"interval": level}}
        return request(port, "POST", "/invocations", json.dumps(body))

    rows = json.loads(asked(0.8)[1])["predictions"]
    low, high = logged.model.interval(logged.model.predict(PAIRS), 0.8)
    assert [row["similarity_low"] for row in rows] == pytest.approx(low)
    assert [row["similarity_high"] for row in rows] == pytest.approx(high)
    status, answer = asked(1.5)
    assert (status, "between 0 and 1" in answer) == (400, True)


def test_numerals_in_csv_stay_text(port, logged):
    expected = logged.model.predict(NUMERALS)
    assert served(port, as_csv(NUMERALS), "text/csv") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("body", "kind", "reason"),
    [
        (as_rows([("a", "b"), ("rain", None)]), "application/json", "text_b"),
        (as_csv([("a", "b"), ("NA", "null")]), "text/csv", "JSON"),
        (as_rows([("rain " * 3000, "rain")]), "application/json", "10,000"),
        ('{"dataframe_records": [{"text_a": "rain"}]}', "application/json", "text_b"),
    ],
    ids=["null", "missing to the CSV reader", "too long", "one column"],
)
def test_a_bad_request_is_refused_with_its_reason(port, body, kind, reason):
    status, answer = request(port, "POST", "/invocations", body, kind)
    assert status == 400, answer
    assert reason in json.loads(answer)["message"]


def test_the_logged_model_loads_in_python(logged, monkeypatch):
    import mlflow.pyfunc
    import pandas as pd

    monkeypatch.setenv("MLFLOW_TRACKING_URI", logged.store)
    expected = pytest.approx(logged.model.predict(PAIRS), abs=1e-9)
    frame = pd.DataFrame(PAIRS, columns=COLUMNS, index=range(10, 10 + len(PAIRS)))
    scores = mlflow.pyfunc.load_model(logged.uri).predict(frame)
    assert scores["similarity"].to_numpy() == expected
    assert scores.index.equals(frame.index)
    assert sts.load(logged.uri).predict(PAIRS) == expected

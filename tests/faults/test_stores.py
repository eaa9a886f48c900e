"""The MLflow store and Optuna's, when their creation is killed, they fail, or they are moved."""

import io
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from functools import partial
from itertools import count
from pathlib import Path

import mlflow
import pytest
from sqlalchemy import Engine, event

from sts import load_runs
from sts.cli.main import main
from sts.config import load_spec
from sts.runner.folder import load_record
from sts.sweeps.study import open_study
from sts.tracking import runs
from sts.tracking.store import open_store
from tests.faults.children import before_change, die, full_at, in_child, obey_permissions
from tests.faults.disk import leftovers, read_only

QUICK = ["run", "features.groups=[length,levenshtein]", "folds=2", "workers=1"]
PAIR = ["A dog runs.", "A dog is running."]


def before_statement(start, number):
    """Dies before the `number`th statement that starts so."""
    seen = count()

    def listen(connection, cursor, statement, *_):
        if statement.lstrip().startswith(start) and next(seen) == number:
            die()

    return lambda: event.listen(Engine, "before_cursor_execute", listen)


def before_renaming(name):
    return before_change(
        0, die, lambda event, paths: event == "os.rename" and Path(paths[1]).name == name
    )


def command(*arguments):
    with redirect_stderr(io.StringIO()) as errors:
        return main(arguments), errors.getvalue()


def test_kills_while_the_mlflow_store_is_created(tmp_path, monkeypatch, empty_store):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for kill in (
        before_statement("CREATE TABLE", 2),
        before_statement("ALTER TABLE _alembic_tmp", 1),  # A migration has dropped the old table.
        before_renaming("mlflow.db"),
        before_renaming("location.txt"),
    ):
        assert in_child(kill, open_store) is signal.SIGKILL
    assert command(*QUICK)[0] == 0
    assert load_runs()["status"].tolist() == ["FINISHED"]
    assert not leftovers(tmp_path)


@pytest.mark.parametrize(
    "kill",
    [
        partial(before_statement, "CREATE TABLE", 2),
        partial(before_statement, "INSERT INTO alembic_version", 0),
        partial(before_renaming, "optuna.db"),
        partial(before_statement, "INSERT INTO study_user_attributes", 0),
    ],
    ids=["tables", "version", "rename", "identity"],
)
def test_a_kill_while_a_study_is_created(kill, tmp_path, monkeypatch):
    def ask():
        with open_study(None, None, {}) as shared:
            return shared.study.ask().number

    monkeypatch.chdir(tmp_path)
    assert in_child(kill(), ask) is signal.SIGKILL
    assert ask() == 0


@pytest.mark.parametrize("table", ["experiments", "datasets"])
def test_a_run_that_another_overtakes_in_adding_a_shared_row(workspace, table):
    def overtaken():
        overtakers = []

        @event.listens_for(Engine, "before_cursor_execute")
        def overtake(connection, cursor, statement, *_):
            if statement.startswith(f"INSERT INTO {table} ") and not overtakers:
                overtakers.append(ThreadPoolExecutor(1))
                overtakers[0].submit(log_start).result()

        log_start()
        return len(overtakers)

    def log_start():
        runs.Destination(open_store(), "new").start("run").log_spec(spec)

    spec = load_spec(QUICK[1:])
    assert in_child(overtaken) == 1
    logged = [open_store().client.get_run(each) for each in load_runs()["id"]]
    assert [len(run.inputs.dataset_inputs) for run in logged] == [6, 6]


def test_a_read_only_store_is_read_and_refuses_work_before_it_starts(workspace):
    for name in "ab":
        # In a child: a connection that stayed open here could still write.
        assert in_child(partial(command, *QUICK, f"name={name}"))[0] == 0
    with read_only(workspace / "mlruns"):
        compared, run, sweep = (
            in_child(obey_permissions, partial(command, *arguments))
            for arguments in (
                ["compare", "a", "b"],
                [*QUICK, "hydra.run.dir=out"],
                [*QUICK, "sweep=svr"],
            )
        )
    assert (compared[0], run[0], sweep[0]) == (0, 2, 2)
    assert f"MLflow store {workspace}/mlruns: attempt to write a readonly database" in run[1]
    assert f"study storage sqlite:///{workspace}/mlruns/optuna.db" in sweep[1]
    assert "Permission denied" in sweep[1]
    assert not Path("out/predictions.tsv").exists()


def test_a_store_that_may_not_be_read_is_tried_once(tmp_path, monkeypatch):
    (tmp_path / "theirs.db").touch(mode=0)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/theirs.db")
    monkeypatch.setattr("time.sleep", lambda _: die())
    assert "unable to open database file" in str(in_child(obey_permissions, open_store))


def test_a_store_that_fills_up_during_a_run_spares_its_folder(workspace, capfd):
    def fill_after_the_work():
        work = runs.run
        # Room for each of the run's files, and not for the database's later pages.
        runs.run = lambda spec: (work(spec), full_at(200_000)())[0]

    code, errors = in_child(fill_after_the_work, partial(command, *QUICK, "hydra.run.dir=out"))
    assert code == 2
    assert f"Cannot use the MLflow store {workspace}/mlruns: disk I/O error" in errors
    assert f"saved in {workspace}/out" in errors
    assert "Traceback" not in errors + capfd.readouterr().err
    assert len(load_record(Path("out")).predictions) == 135
    assert command(*QUICK)[0] == 0


def test_a_moved_project_finds_its_runs_models_and_studies(workspace, sts_cli, monkeypatch):
    sweep = [*QUICK, "sweep=svr", "name=tuned"]
    sts_cli(*sweep, "sweep.trials=1", "hydra.run.dir=out")
    expected = sts_cli("score", "--model", "out", *PAIR).out
    client, run_id = open_store().client, load_runs(kind="sweep")["id"][0]
    (model,) = client.get_run(run_id).outputs.model_outputs
    client.create_registered_model("scorer")
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", open_store().uri)  # Where the registry looks.
        client.create_model_version("scorer", f"models:/{model.model_id}", run_id)
    shutil.rmtree("out")

    moved = shutil.move(workspace, workspace.with_name("moved é"))
    monkeypatch.chdir(moved)
    for uri in (f"runs:/{run_id}/model", f"models:/{model.model_id}", "models:/scorer/1"):
        assert sts_cli("score", "--model", uri, *PAIR).out == expected
    assert "which has 1 trials" in sts_cli(*sweep, "sweep.trials=2").err

    # Moved again, and opened from outside.
    monkeypatch.chdir(workspace.parent)
    shutil.move(moved, "again")
    monkeypatch.setenv(
        "MLFLOW_TRACKING_URI", f"sqlite:///{workspace.parent}/again/mlruns/mlflow.db"
    )
    assert sts_cli("score", "--model", f"runs:/{run_id}/model", *PAIR).out == expected
    sts_cli("report", run_id, "tuned", "--no-contrast")
    assert "tuned" in sts_cli("compare", run_id, "tuned").out
    assert not workspace.exists()
    assert not Path(moved).exists()
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert not mlflow.is_tracking_uri_set()

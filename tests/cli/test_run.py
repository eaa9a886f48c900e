import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import pytest
from mlflow.artifacts import download_artifacts

import sts
from sts.cli.main import main
from sts.tracking.runs import mark_abandoned_runs
from sts.tracking.store import open_store
from tests.corpora.small_corpus import topical_documents, write_corpus
from tests.faults.children import at_once

QUICK = ("learner=linear", "features.groups=[weighted_overlap]")
STALLING_GROUP = """
import pathlib, time
from sts.features import FeatureGroup

class Stalling(FeatureGroup):
    def columns(self):
        return ["never"]

    def compute(self, pairs):
        pathlib.Path("started").touch()
        time.sleep(300)
"""


def stored_runs():
    store = open_store()
    return store.client.search_runs([store.experiment_id("sts")], order_by=["start_time"])


def start(*arguments):
    command = [sys.executable, "-m", "sts", "run", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, process_group=0
    )


def test_a_run_writes_its_folder_and_logs_it(workspace, sts_cli):
    printed = sts_cli("run", *QUICK, "data.protocol=per_set", "hydra.run.dir=out")
    folder = workspace / "out"
    predictions = pd.read_csv(folder / "predictions.tsv", sep="\t")
    assert list(predictions.columns) == ["dataset", "row", "gold", "prediction"]
    news = predictions[predictions["dataset"] == "news"]
    metrics = json.loads((folder / "metrics.json").read_text())
    assert metrics["pearson/news"] == pytest.approx(news["gold"].corr(news["prediction"]))
    assert f"[{metrics['pearson_ci_low/news']:.3f}, " in printed.out

    (run,) = stored_runs()
    assert run.info.status == "FINISHED"
    assert {name: run.data.metrics[name] for name in metrics} == pytest.approx(metrics)
    assert {"seconds/features", "seconds/learner", "overlap/news"} <= run.data.metrics.keys()
    assert (run.data.params["learner"], run.data.params["data.protocol"]) == ("linear", "per_set")
    assert {"sts.code_version", "sts.resource.wordfreq"} <= run.data.tags.keys()
    assert len(run.inputs.dataset_inputs) == 6
    logged = Path(download_artifacts(run.info.artifact_uri))
    for name in ("config.yaml", "scatter.png", "model/manifest.json", "models/news/arrays.npz"):
        assert (logged / name).read_bytes() == (folder / name).read_bytes()


def test_only_the_built_in_sample_is_called_model_labelled(workspace, sts_cli):
    rows = (f"a red car,a red car{' too' * n},{5 - n}\n" for n in range(6))
    Path("samples.csv").write_text("first,second,score\n" + "".join(rows))
    command = ("run", *QUICK, "tracking.enabled=false")
    assert "model-labelled" in sts_cli(*command).out
    assert "model-labelled" not in sts_cli(*command, "data.test=[samples.csv]").out


def test_a_run_logs_its_model_and_leaves_no_process_or_stray_file(workspace, sts_cli):
    before = set(psutil.Process().children())
    sts_cli("run", QUICK[1], "hydra.run.dir=out")
    assert set(psutil.Process().children()) <= before
    assert sorted(path.name for path in workspace.iterdir()) == ["mlruns", "out"]
    (run,) = stored_runs()
    pairs = [("A man sings.", "A man is singing.")]
    logged = sts.load(f"runs:/{run.info.run_id}/model")
    assert logged.predict(pairs) == sts.load(workspace / "out").predict(pairs)


@pytest.mark.real
def test_semeval_files_have_a_line_for_every_input_line(workspace, sts_cli):
    overrides = ["features=baseline", "data.test=[sts2015/belief,sts2012/OnWN]", "workers=1"]
    printed = sts_cli("run", *overrides, "tracking.enabled=false", "hydra.run.dir=out")
    name, pairs, ours, *_, published = printed.out.splitlines()[3].split()
    assert (name, pairs, ours, published) == ("belief", "375", "0.652", "0.652")
    lines = {path.name: len(path.read_text().split()) for path in workspace.glob("out/semeval/*")}
    assert lines == {"STS.output.belief.txt": 2000, "STS.output.surprise.OnWN.txt": 750}


def test_a_multirun_is_one_parent_and_shows_its_failure(workspace, sts_cli):
    outcome = sts_cli("run", "learner=none,linear", "-m", QUICK[1], expect=2)
    assert "learner=none uses one feature" in outcome.err
    assert "Traceback" not in outcome.err
    parent, failed, finished = stored_runs()
    assert [run.info.status for run in (parent, failed, finished)] == [
        "FAILED",
        "FAILED",
        "FINISHED",
    ]
    assert {run.data.tags["mlflow.parentRunId"] for run in (failed, finished)} == {
        parent.info.run_id
    }


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_is_marked(workspace, stop):
    (workspace / "stalling.py").write_text(STALLING_GROUP)
    (workspace / "mine/group").mkdir(parents=True)
    (workspace / "mine/group/stall.yaml").write_text("_target_: stalling.Stalling")
    with start("--config-dir", "mine", "features.groups=[stall]") as process:
        while not (workspace / "started").exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        mark_abandoned_runs(open_store())
        assert stored_runs()[0].info.status == "RUNNING"
        # A terminal or a scheduler tells every process; the kernel, short of memory, kills one.
        (os.killpg if stop == signal.SIGTERM else os.kill)(process.pid, stop)
        # The output ends only when no process is left to hold it open.
        assert "Traceback" not in process.communicate(timeout=120)[0]
    if stop == signal.SIGKILL:
        mark_abandoned_runs(open_store())
    assert stored_runs()[0].info.status == "KILLED"


def test_runs_started_at_once_on_an_empty_store_and_cache_agree(tmp_path, empty_cache, monkeypatch):
    odd = tmp_path / "what? 100%20 é"
    odd.mkdir()
    monkeypatch.chdir(odd)
    write_corpus(odd, topical_documents())
    indexed = ("learner=linear", "features.groups=[length,esa]", "group.esa.corpus=corpus.txt")
    assert at_once(partial(main, ["run", *indexed, "workers=1"])) == [0] * 4
    predictions = [path.read_text() for path in odd.glob("outputs/*/*/predictions.tsv")]
    assert (len(predictions), len(set(predictions))) == (4, 1)
    assert [run.info.status for run in stored_runs()] == ["FINISHED"] * 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", odd.name]


@pytest.mark.parametrize("uri", [None, "sqlite:///{folder}/mlruns/mlflow.db"])
def test_the_stores_of_a_folder_with_a_space_and_an_accent_land_in_it(
    workspace, sts_cli, monkeypatch, uri
):
    folder = workspace.rename(workspace.with_name("My Café"))
    monkeypatch.chdir(folder)
    if uri:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.format(folder=folder))
    sts_cli("run", QUICK[1], "sweep=svr", "sweep.trials=1", "folds=2", "evaluate=cv")
    assert [path.name for path in folder.parent.iterdir()] == ["My Café"]
    assert sorted(path.name for path in folder.iterdir()) == ["mlruns", "outputs"]
    assert (folder / "mlruns/optuna.db").is_file()
    assert list(folder.glob("mlruns/artifacts/*/artifacts/run.json"))
    assert sts.load_runs()["status"].tolist() == ["FINISHED"] * 2


def test_a_moved_project_keeps_its_artifacts(workspace, sts_cli, monkeypatch):
    sts_cli("run", *QUICK, "evaluate=cv")
    monkeypatch.chdir(shutil.move(workspace, workspace.with_name("moved")))
    sts_cli("run", *QUICK, "evaluate=cv")
    for run in stored_runs():
        assert Path(download_artifacts(run.info.artifact_uri), "metrics.json").is_file()
    assert not workspace.exists()


def test_a_tracking_uri_is_followed_and_left_as_it_was(workspace, sts_cli, monkeypatch):
    shutil.move(workspace / "mlruns/mlflow.db", workspace / "other.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{workspace}/other.db")
    before = {key: value for key, value in os.environ.items() if key.startswith("MLFLOW")}
    sts_cli("run", *QUICK)
    assert len(stored_runs()) == 1
    assert not (workspace / "mlruns/mlflow.db").exists()
    assert {key: value for key, value in os.environ.items() if key.startswith("MLFLOW")} == before


def test_the_library_imports_neither_hydra_nor_mlflow_and_telemetry_is_off():
    script = (
        "import os, sys, sts.runner, sts.model.storage\n"
        "assert not {'hydra', 'mlflow'} & set(sys.modules)\n"
        "import sts.tracking\n"
        "assert os.environ['MLFLOW_DISABLE_TELEMETRY'] == 'true' and 'mlflow' not in sys.modules"
    )
    clean = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW")}
    subprocess.run([sys.executable, "-c", script], env=clean, check=True)

"""Multiruns through `sts run -m`: what is checked at the start, and what is skipped."""

import json
import shutil
import signal
from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest

from sts import load_runs
from sts.cli.main import main
from sts.tracking.lookup import find_runs
from sts.tracking.store import open_store
from tests.faults.children import in_child, obey_permissions
from tests.faults.disk import read_only
from tests.servers import free_port

UNTRACKED = "tracking.enabled=false"
GRID = ["run", "-m", "features.groups=[length]", "data.train=[train.csv]", "data.test=[]"]
GRID += ["evaluate=cv", "folds=2", "workers=1"]
LEARNER = """
import os, pathlib
from sklearn.linear_model import Ridge

class Mine(Ridge):
    def fit(self, X, y):
        with open("fits", "a") as fits:
            print(self.alpha, file=fits)
        if self.alpha == 3 and (stop := pathlib.Path("stop")).exists():
            os.kill(os.getpid(), int(stop.read_text()))
        return super().fit(X, y)
"""
MINE = [*GRID, "--config-dir", "conf", "learner=mine", "learner.alpha=1,2,3"]


@pytest.fixture(scope="module", autouse=True)
def warm_up(tmp_path_factory):
    """Load here what each forked command would otherwise load for itself."""
    with chdir(tmp_path_factory.mktemp("warm")):
        assert main(["run", "-m", "features.groups=[length]", "learner=linear", UNTRACKED]) == 0


@pytest.fixture(autouse=True)
def project(workspace, monkeypatch):
    rows = (f"a red car,a red car{' too' * n},{5 - n / 3:.1f}\n" for n in range(12))
    Path("train.csv").write_text("first,second,score\n" + "".join(rows))
    Path("own_learner.py").write_text(LEARNER)
    Path("conf/learner").mkdir(parents=True)
    Path("conf/learner/mine.yaml").write_text("{_target_: own_learner.Mine, alpha: 1}")
    monkeypatch.syspath_prepend(workspace)


def fitted(*arguments, stop=None):
    """Run a command in a process of its own, and return the jobs that it worked on."""
    Path("fits").write_text("")
    if stop:
        Path("stop").write_text(str(stop.value))
    outcome = in_child(partial(main, arguments))
    assert outcome == {None: 0, signal.SIGINT: 130, signal.SIGKILL: signal.SIGKILL}[stop]
    Path("stop").unlink(missing_ok=True)
    return sorted(set(map(int, Path("fits").read_text().split())))


def latest(pattern="outputs/*/*"):
    return max(Path().glob(f"{pattern}/multirun.yaml"), key=lambda p: p.stat().st_mtime_ns).parent


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_skips_finished_jobs_and_ends_whole(stop):
    assert fitted(*MINE, stop=stop) == [1, 2, 3]
    assert fitted(*MINE) == [3]
    resumed, parents = latest(), load_runs(kind="multirun")
    assert parents["status"].tolist() == ["FINISHED", "KILLED"]
    names = [record.name for record in find_runs([resumed])]
    assert [record.name for record in find_runs([parents["id"][0]])] == names
    assert len(set(names)) == 3
    assert [record.config["learner"]["alpha"] for record in find_runs([resumed])] == [1, 2, 3]


def test_a_fixed_folder_resumes_too_and_a_finished_multirun_starts_afresh():
    command = [*MINE, UNTRACKED, "hydra.sweep.dir=out"]
    fitted(*command, stop=signal.SIGINT)
    assert fitted(*command, "workers=2") == [3]
    assert fitted(*command) == [1, 2, 3]


def test_resume_false_skips_nothing():
    command = [*MINE[:-1], "learner.alpha=2,3", UNTRACKED, "resume=false"]
    fitted(*command, stop=signal.SIGINT)
    assert fitted(*command) == [2, 3]


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


@pytest.mark.parametrize(
    "change",
    [
        lambda: edit("train.csv", "5.0", "4.9"),
        lambda: edit("own_learner.py", "fit(X, y)", "fit(X, y + 0.1)"),
        lambda: edit("conf/learner/mine.yaml", "}", ", fit_intercept: false}"),
        lambda: edit(latest() / "0/metrics.json", "0", "1"),
        lambda: shutil.rmtree(latest() / "0"),
    ],
    ids=["data", "code", "config", "damaged", "removed"],
)
def test_a_job_is_done_again_if_anything_about_it_changed(change):
    command = [*MINE[:-1], "learner.alpha=2,3", UNTRACKED]
    fitted(*command, stop=signal.SIGINT)
    change()
    assert fitted(*command) == [2, 3]


def test_a_job_is_done_again_if_mlflow_lost_it():
    fitted(*MINE, stop=signal.SIGINT)
    for run_id in load_runs(where={"learner.alpha": 2})["id"]:
        open_store().client.delete_run(run_id)
    assert fitted(*MINE) == [2, 3]


def test_a_skipped_job_brings_its_model_and_predictions(sts_cli):
    Path("conf/learner/mine.yaml").write_text("_target_: sklearn.dummy.DummyRegressor\nstrategy: x")
    grid = ["run", "-m", "--config-dir", "conf", "features.groups=[length]", "learner=linear,mine"]
    assert in_child(partial(main, [*grid, UNTRACKED])) != 0
    failed = latest()
    edit("conf/learner/mine.yaml", ": x", ": mean")
    assert "Skipping sample-length-linear" in sts_cli(*grid, UNTRACKED).err
    for name in ("predictions.tsv", "metrics.json", "model/manifest.json", "scatter.png"):
        assert (latest() / "0" / name).read_bytes() == (failed / "0" / name).read_bytes()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("learner.C=1,-1", "Job 1 learner.C=-1: learner.C must be"),
        ("folds=2,1", "Job 1 folds=1: folds must be"),
        ("data.train=[train.csv],[trian.csv]", "trian.csv"),
        ("features.groups=[length],[lenght]", "Did you mean length?"),
        ("cache=true,no", "cache must be true or false"),
        ("learner=linear,lineal", "learner/lineal"),
        ("tracking.parent=null,0123abcd", "0123abcd"),
    ],
)
def test_a_fault_in_the_last_job_stops_the_first(sts_cli, override, message):
    assert message in sts_cli(*GRID, override, expect=2).err
    assert not list(Path().glob("outputs/*/*/0"))
    assert load_runs().empty


def test_a_combination_that_does_not_fit_is_announced_first_and_stops_no_other(sts_cli):
    lines = sts_cli(*GRID, UNTRACKED, "learner=linear", "folds=2,20", expect=2).err.splitlines()
    warning, saved = (
        next(number for number, line in enumerate(lines) if line.startswith(start))
        for start in ("Warning: Job 1 folds=20 will fail: Cannot make 20 folds", "Saved in")
    )
    assert warning < saved


def test_an_unreachable_store_stops_every_job(sts_cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    assert "refused" in sts_cli(*GRID, "tracking.enabled=false,true", expect=2).err
    assert not list(Path().glob("outputs/*/*/0"))


@pytest.mark.parametrize(
    "command", [["run"], ["run", "-m", "seed=0,1"], ["run", "sweep=svr"], ["ablate"]]
)
def test_an_unwritable_folder_is_found_before_any_work(sts_cli, command, empty_cache):
    Path("out").mkdir()
    arguments = [*command, UNTRACKED, "hydra.run.dir=out", "hydra.output_subdir=null"]
    with read_only(Path("out")):
        told = in_child(obey_permissions, lambda: sts_cli(*arguments, expect=2))
    assert f"Cannot write {Path('out').resolve()}: Permission denied" in told.err
    assert not empty_cache.exists()


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("mine", ["mine,seed=0", "mine,seed=1"]),
        ("s${seed}", ["s0", "s1"]),
        ("f${folds}", ["f2,seed=0", "f2,seed=1"]),
    ],
)
def test_jobs_with_one_given_name_are_told_apart(sts_cli, name, names):
    sts_cli(*GRID, UNTRACKED, "learner=linear", f"name={name}", "seed=0,1")
    manifests = sorted(latest().glob("*/run.json"))
    assert [json.loads(each.read_bytes())["name"] for each in manifests] == names

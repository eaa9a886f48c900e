"""Jobs through submitit, whose local mode pickles and starts them as its Slurm mode does."""

import subprocess
from pathlib import Path

import pytest

# Its import closes all log handlers, and within a test absl's would close pytest's capture.
import submitit  # noqa: F401

from sts import load_runs
from sts.parallel.launch import Launch
from sts.tracking.runs import Destination, mark_abandoned_runs
from sts.tracking.store import open_store
from tests.faults.disk import contents
from tests.sweeps.conftest import probe  # noqa: F401 (a fixture)
from tests.sweeps.probes import notes

LOCAL, SLURM = "hydra/launcher=submitit_local", "hydra/launcher=submitit_slurm"
QUICK = ["features.groups=[counted,length]", "workers=1"]


@pytest.fixture
def sweep(probe):  # noqa: F811
    return [*probe, *QUICK, "sweep.trials=2", "sweep.parallel=2", "tracking.enabled=false"]


@pytest.mark.usefixtures("sweep")
def test_a_multirun_gives_the_results_of_a_plain_one(sts_cli):
    grid = ["run", "-m", "--config-dir", "conf", *QUICK, "learner=linear", "learner.alpha=1,99"]
    sts_cli(*grid, LOCAL, "hydra.sweep.dir=jobs")
    sts_cli(*grid, "tracking.enabled=false", "hydra.sweep.dir=plain")
    jobs, plain = (
        [Path(folder, job, "predictions.tsv").read_text() for job in "01"]
        for folder in ("jobs", "plain")
    )
    assert jobs == plain
    assert jobs[0] != jobs[1]
    (parent,) = load_runs(kind="multirun", status="FINISHED")["id"]
    assert load_runs(parent=parent)["status"].tolist() == ["FINISHED"] * 2


def test_a_sweep_gives_the_results_of_a_plain_one(sweep, sts_cli):
    with Path("conf/sweep/ridge.yaml").open("a") as settings:
        settings.write("\nstorage: sqlite:///password=sesame.db")
    sts_cli(*sweep, LOCAL, "hydra.sweep.dir=jobs")
    assert len({fit["pid"] for fit in notes("fits")}) == 3
    assert not [name for name, content in contents(Path("jobs")).items() if b"sesame" in content]
    sts_cli(*sweep, "sweep.storage=null", "hydra.sweep.dir=plain")
    for name in ("trials.tsv", "predictions.tsv"):
        assert Path("jobs", name).read_text() == Path("plain", name).read_text()


def test_slurms_settings_reach_sbatch(workspace, sts_cli, monkeypatch):
    grid = ["run", "-m", "seed=0,1", SLURM, "hydra.sweep.dir=out"]
    grid += ["hydra.launcher.partition=cpu", "hydra.launcher.cpus_per_task=4"]
    monkeypatch.setenv("PATH", str(workspace))
    assert "srun is not on the PATH" in sts_cli(*grid, expect=2).err

    for name in ("srun", "sbatch"):
        Path(name).write_text("#!/bin/sh\necho 'invalid partition' >&2; exit 1")
        Path(name).chmod(0o755)
    errors = sts_cli(*grid, expect=2).err
    assert "one SQLite file" in errors
    assert "invalid partition" in errors
    (script,) = Path("out/.submitit").rglob("*.sh")
    for line in ("--partition=cpu", "--cpus-per-task=4", "--array=0-1"):
        assert f"#SBATCH {line}" in script.read_text()


def test_a_job_on_another_node_does_not_take_its_launch_for_dead(workspace, monkeypatch):
    with subprocess.Popen(["true"]) as ended:
        pass
    monkeypatch.setenv("STS_LAUNCH", f"{Launch.current().id} login-node {ended.pid}")
    store = open_store()
    run_id = Destination(store).start("sibling").id
    mark_abandoned_runs(store)
    assert store.client.get_run(run_id).info.status == "RUNNING"

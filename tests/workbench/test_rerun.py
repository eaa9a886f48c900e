import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sts
from sts.runner.folder import load_record
from tests.compatibility.released import FORMAT_1
from tests.model.small_models import write_marked

QUICK = ("features.groups=[rouge]", "learner=linear", "workers=1")
UNTRACKED = (*QUICK, "tracking.enabled=false")
ON_FILES = ("data=file", "data.train=[train.csv]", "data.test=[test.csv]", "data.scale=0-10")
(RELEASED,) = (path.parent for path in FORMAT_1.glob("mlruns/artifacts/*/artifacts/config.yaml"))


@pytest.fixture
def on_files(workspace, sts_cli):
    """A run on files of its own, in the folder `first`."""
    marked = pd.read_csv(write_marked(workspace / "all.csv")).drop(columns="question")
    marked[:60].to_csv("train.csv", index=False)
    marked[60:].to_csv("test.csv", index=False)
    sts_cli("run", *UNTRACKED, *ON_FILES, "learner.alpha=30", "hydra.run.dir=first")
    return marked


def rerun(sts_cli, reference):
    return json.loads(sts_cli("rerun", reference, "--json").out)


def test_a_tracked_run_is_repeated_by_its_name_under_another(workspace, sts_cli):
    sts_cli("run", *QUICK, "evaluate=both", "name=first")
    printed = sts_cli("rerun", "first").out
    assert "'features.groups=[rouge]' learner=linear" in printed
    assert printed.count("the same") == 6
    assert "The predictions are the same for all 405 pairs." in printed
    assert sorted(sts.load_runs()["name"]) == ["first", "first (rerun)"]


def test_changed_data_is_named(on_files, sts_cli):
    on_files.loc[:9, "mark"] = 10
    on_files[:60].to_csv("train.csv", index=False)
    on_files[60:-3].to_csv("test.csv", index=False)
    (found,) = rerun(sts_cli, "first")
    assert (found["same"], found["pairs"], found["unmatched"]) == (False, 37, 3)
    assert found["changed"] > 30
    assert found["differences"]["data"] == [
        "the training set train.csv has other texts or labels",
        "the test set test.csv had 40 pairs and has 37",
    ]
    assert found["run_id"] is None


def test_other_code_and_libraries_are_named(on_files, sts_cli):
    manifest = json.loads(Path("first/run.json").read_bytes())
    environment = manifest["environment"]
    assert environment["libraries"]["pandas"] == pd.__version__
    environment["libraries"] |= {"pandas": "1.0", "retired": "2.0"}
    environment["source"] = "another"
    Path("first/run.json").write_text(json.dumps(manifest), encoding="utf-8")
    (found,) = rerun(sts_cli, "first")
    assert found["same"]
    assert found["differences"]["code"] == ["the source of sts changed"]
    libraries = found["differences"]["libraries"]
    assert libraries == [f"pandas 1.0 -> {pd.__version__}", "retired 2.0 -> absent"]


def test_a_released_run_is_repeated_and_says_what_it_did_not_record(workspace, sts_cli):
    shutil.copytree(RELEASED, "old")
    (found,) = rerun(sts_cli, "old")
    assert (found["pairs"], found["unmatched"]) == (45, 0)
    assert found["largest_change"] < 1e-3
    assert found["overrides"] is found["differences"]["libraries"] is None
    assert found["differences"]["data"] == found["differences"]["resources"] == []


def test_each_job_of_a_multirun_is_repeated(workspace, sts_cli):
    sts_cli("run", "-m", *UNTRACKED, "learner.alpha=1,100", "hydra.sweep.dir=jobs")
    one, other = rerun(sts_cli, "jobs")
    assert [one["same"], other["same"]] == [True, True]
    assert "learner.alpha=100" in load_record(Path(other["folder"])).overrides


@pytest.mark.parametrize(
    "naming",
    [["first/config.yaml"], ["--config-dir", "first"], ["-cp", "first", "--config-name=config"]],
)
def test_a_runs_config_gives_that_run(on_files, sts_cli, naming):
    sts_cli("run", *naming, "hydra.run.dir=second")
    first, second = load_record(Path("first")), load_record(Path("second"))
    assert second.config == first.config
    pd.testing.assert_frame_equal(second.predictions, first.predictions)


def test_a_released_config_takes_overrides_and_other_choices(workspace, sts_cli):
    config = RELEASED / "config.yaml"
    changes = ["learner=linear", "group.rouge.exponent=3,4", "tracking.enabled=false"]
    sts_cli("run", "-m", config, *changes, "hydra.sweep.dir=jobs")
    record = load_record(Path("jobs/1"))
    assert record.name == "tracked,learner=linear,group.rouge.exponent=4"
    assert record.overrides[0] == str(config)
    assert record.config["choices"]["learner"] == "linear"
    assert record.config["group"]["rouge"]["exponent"] == 4
    assert [each.source for each in record.test_sets] == ["sample/news"]


def test_another_yaml_file_is_refused(workspace, sts_cli):
    Path("mine.yaml").write_text("seed: 1", encoding="utf-8")
    assert "is not the config.yaml" in sts_cli("run", "mine.yaml", expect=2).err

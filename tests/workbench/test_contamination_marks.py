"""A figure on pairs that were trained on is marked in every summary, and in MLflow."""

import json
from pathlib import Path

import pandas as pd
import pytest

from sts import load_runs
from sts.runner.folder import load_record
from sts.tracking.store import open_store

OVERLAPPING = ["features.groups=[length,levenshtein]", "evaluate=test", "workers=1", "folds=2"]
OVERLAPPING += ["data.train=[sample/news]", "data.test=[sample/news,sample/captions]"]
REASON = "the run was trained on 45 of the 45 pairs of sample/news"


@pytest.mark.parametrize(
    ("command", "marked_runs"),
    [
        (["run"], 1),
        (["run", "sweep=svr", "sweep.trials=1"], 1),
        (["ablate", "--groups", "--alone"], 3),
    ],
)
def test_a_test_set_that_was_trained_on(workspace, sts_cli, command, marked_runs):
    printed = sts_cli(*command, *OVERLAPPING).out
    assert "news (contaminated)" in printed
    assert "weighted mean (contaminated)" in printed
    assert "captions (contaminated)" not in printed
    assert f"Contaminated: {REASON}." in printed
    runs = load_runs(contaminated=1)["id"]
    assert len(runs) == marked_runs
    for run_id in runs:
        tags = open_store().client.get_run(run_id).data.tags
        marks = {name: text for name, text in tags.items() if "contaminated" in name}
        assert marks == {"sts.contaminated": REASON, "sts.contaminated.news": REASON}


@pytest.fixture
def pretrained(workspace):
    """The arguments of a sweep whose feature has seen the pairs of `sample/news`."""
    Path("conf/group").mkdir(parents=True)
    Path("conf/group/seen.yaml").write_text("_target_: tests.runner.test_run.Pretrained")
    sweep = ["run", "sweep=svr", "sweep.trials=1", "folds=2", "workers=1", "hydra.run.dir=out"]
    return [*sweep, "--config-dir", "conf", "features.groups=[seen]", "tracking.enabled=false"]


def test_a_sweep_refuses_a_leak_into_its_test_sets_before_any_trial(pretrained, sts_cli):
    errors = sts_cli(*pretrained, expect=2).err
    assert "allow_leak=true" in errors
    assert "Trial" not in errors


def test_a_sweep_marks_trials_on_pairs_that_a_model_has_seen(pretrained, sts_cli):
    data = ["data.train=[sample/news]", "data.test=[sample/captions]"]
    outcome = sts_cli(*pretrained, *data, "allow_leak=true")
    assert "(contaminated)" in outcome.err
    assert "Contaminated: a pretrained model was trained on 45 of the 45" in outcome.out
    assert pd.read_csv("out/trials.tsv", sep="\t")["contaminated"].tolist() == [1]
    assert json.loads(Path("out/metrics.json").read_bytes())["contaminated"] == 1
    record = load_record(Path("out"))
    assert (list(record.contaminated_sets("cv")), record.contaminated_sets()) == (["news"], {})


@pytest.mark.real
def test_an_official_protocol_keeps_its_footnote(tmp_path, sts_cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = ["data.train=[sts2012/OnWN]", "data.test=[sts2013/OnWN]"]
    quick = ["features.groups=[length]", "learner=linear", "workers=1", "tracking.enabled=false"]
    printed = sts_cli("run", *data, *quick).out
    assert "Test pairs that are also training pairs: OnWN 32." in printed
    assert "ontaminated" not in printed

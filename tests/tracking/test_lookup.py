import json
import subprocess
import sys
from dataclasses import replace

import pytest

from sts import load_runs
from sts.config import load_spec
from sts.errors import StsError
from sts.runner import run
from sts.runner.folder import save_record
from sts.tracking.lookup import find_runs, run_folder
from sts.tracking.runs import Destination
from sts.tracking.store import open_store


@pytest.fixture(scope="module")
def record():
    return replace(run(load_spec(["learner=linear", "features.groups=[string,rouge]"])), models={})


@pytest.fixture
def track(workspace, record):
    """Logs a run that holds `record`, or with `kind` one that holds no files."""
    store = open_store()

    def log(name, status="FINISHED", kind=None, parent=None, experiment="sts", **parameters):
        tracked = Destination(store, experiment, parent).start(name, kind or "run")
        tracked.log_parameters(parameters)
        if kind is None and status == "FINISHED":
            folder = workspace / "scratch" / tracked.id
            written = save_record(replace(record, name=name, code_version=tracked.id), folder)
            tracked.log_files(written, folder)
            tracked.log_metrics(record.metrics.values)
        tracked.end(status)
        return tracked.id

    return log


def found(*references):
    return [each.code_version for each in find_runs(references)]


def test_by_id_prefix_and_any_name(track, workspace):
    name = """it's "é" 100%,drop=[a_b]\\"""
    wanted, _ = track(name), track(name.replace("_", "x"))
    assert found(wanted, wanted[:8], name) == [wanted] * 3
    assert (run_folder(name) / "predictions.tsv").is_file()
    (workspace / "plain").mkdir()
    assert [track("plain")] == found("plain")


def test_a_name_is_its_latest_finished_run(track, caplog):
    first, second, _ = track("twin"), track("twin"), track("twin", "FAILED")
    with caplog.at_level("INFO", "sts"):
        assert found("twin") == [second]
    assert "3 runs are named twin" in caplog.text
    names = [each.name for each in find_runs([first, second, second])]
    assert names == [f"twin ({first[:8]})", f"twin ({second[:8]})", f"twin ({second[:8]}) #2"]


def test_a_parent_stands_for_its_children(track, caplog):
    parent = track("grid", kind="multirun")
    children = [track("a", parent=parent), track("b", parent=parent)]
    track("broken", "FAILED", parent=parent)
    track("trial 0", kind="trial", parent=children[0])
    assert found("grid") == children
    assert "broken is left out" in caplog.text


def test_what_cannot_be_found_is_explained(track):
    failed = track("broken", "FAILED")
    for reference, message in [
        ("nothing", "not the folder, id or name"),
        ("broken", "No run named broken has finished"),
        (failed, r"\(failed\) holds no predictions"),
        ("", "blank"),
    ]:
        with pytest.raises(StsError, match=message):
            find_runs([reference])


def test_folders_need_no_mlflow(record, tmp_path):
    for job in (0, 2, 10):
        save_record(replace(record, name="job"), tmp_path / "grid" / str(job))
    (tmp_path / "grid" / "multirun.yaml").touch()
    (tmp_path / "grid" / "1").mkdir()
    script = (
        "import sys; from sts.tracking.lookup import find_runs;"
        "print(*[each.name for each in find_runs(['grid'])], 'mlflow' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "job (grid/0) job (grid/2) job (grid/10) False\n"
    assert "1 did not finish" in done.stderr


def test_load_runs(track, record, monkeypatch):
    monkeypatch.setattr("sts.tracking.store._PAGE", 2)
    parent = track("grid", kind="multirun")
    track("a[1]", parent=parent, learner="standard", **{"learner.C": "1e-05", "folds": "5"})
    track("b", parent=parent, learner="linear", cache="True", label="007")
    track("c", kind="trial", experiment="other", **{"learner.C": "3"})

    runs = load_runs().set_index("name")
    assert list(runs.index) == ["c", "b", "a[1]", "grid"]
    assert runs["learner.C"].dropna().tolist() == [3, 1e-5]
    assert runs.loc["b", ["parent", "cache", "label"]].tolist() == [parent, True, "007"]
    assert runs.loc["b", "pearson/news"] == record.metrics.values["pearson/news"]
    for arguments, names in [
        ({"experiment": "other"}, ["c"]),
        ({"learner": ["linear", "standard"], "status": "FINISHED"}, ["b", "a[1]"]),
        ({"where": {"learner.C": 3}}, ["c"]),
        ({"name": "a[*"}, ["a[1]"]),
        ({"kind": "sweep"}, []),
    ]:
        assert load_runs(**arguments)["name"].tolist() == names
    with pytest.raises(StsError, match="No run has lerner"):
        load_runs(lerner="linear")


def test_the_compare_command(track, record, sts_cli, workspace):
    table = record.predictions
    save_record(
        replace(record, name="gold", predictions=table.assign(prediction=table["gold"])),
        workspace / "oracle",
    )
    track("linear")
    assert "gold is better than linear" in sts_cli("compare", "linear", "oracle").out
    printed = json.loads(sts_cli("compare", "oracle", "--test=steiger", "linear", "--json").out)
    assert [row["holds"] for row in printed["contrasts"][0]["differences"]] == [True] * 4
    assert "at least two" in sts_cli("compare", "oracle", expect=2).err

import json
import shutil
from pathlib import Path

import pytest

from sts.config import load_spec
from sts.config.stored import stored_spec
from sts.data.loading import load_sets
from sts.data.tables.writing import write_table
from sts.runner import run
from sts.runner.folder import save_record

ROUGE = ["features.groups=[rouge]", "learner=linear", "workers=1"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    save_record(run(load_spec([*ROUGE, "name=first"])), folder)
    return folder


@pytest.fixture
def first(finished, workspace):
    return shutil.copytree(finished, workspace / "first")


def test_a_report_of_a_tracked_run_a_folder_and_an_ablation(first, sts_cli):
    sts_cli("run", "features=baseline", "name=cosine")
    sts_cli("ablate", "features.groups=[string,rouge]", *ROUGE[1:], "name=parts", "--groups")
    assert sts_cli("report", "cosine", first, "parts").out == "report.html\n"
    html = Path("report.html").read_text(encoding="utf-8")
    for expected in ("Differences on sample", "without group rouge", "triples are model-labelled"):
        assert expected in html
    assert "Error analysis" not in html
    assert Path("report-tables/paraphrase-above-the-minimal-change.tex").is_file()


def test_errors_without_the_contrast_set(first, sts_cli):
    sts_cli("report", first, "--error-threshold=1", "--no-contrast", "-o=a/b.html", "--tables=t")
    html = Path("a/b.html").read_text(encoding="utf-8")
    assert "at least 1 of the 5 models" in html
    assert "Contrast set" not in html
    assert Path("t/error-cases-of-first.csv").is_file()


def test_own_triples(first, sts_cli):
    Path("own.tsv").write_text("kind\tsentence\tparaphrase\tchange\ntone\tGo on.\tGo on.\tStop.\n")
    sts_cli("report", first, "--triples", "own.tsv")
    shares = Path("report-tables/paraphrase-above-the-minimal-change.csv").read_text()
    assert shares == "run,tone,all kinds\nfirst,1.0,1.0\n"
    assert "triples are model-labelled" not in Path("report.html").read_text(encoding="utf-8")


def test_an_unusable_model_costs_only_the_parts_that_need_it(first, sts_cli):
    (first / "model" / "arrays.npz").unlink()
    assert "contrast diagnostic of first is left out" in sts_cli("report", first).err
    assert "contrast diagnostic of first is left out" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "not the folder, id or name of a run"),
        (["--output", "page.pdf"], "ends in .html"),
        (["--tables", "first/run.json"], "need a folder"),
        (["--error-threshold", "99"], "from 1 to 5"),
        (["--triples", "absent.tsv"], "Cannot read absent.tsv"),
    ],
)
def test_mistakes_get_a_message_and_no_page(first, sts_cli, arguments, message):
    assert message in sts_cli("report", first, *arguments, expect=2).err
    assert not Path("report.html").exists()


def test_errors_need_the_training_pairs_as_they_were(workspace, sts_cli):
    (news,) = load_sets(["sample/news"])
    rows = [[*pair, gold] for pair, gold in zip(news.pairs, news.gold, strict=True)]
    write_table("own.csv", ["text_a", "text_b", "score"], rows)
    record = run(load_spec([*ROUGE, "data=file", "data.train=[own.csv]"]))
    save_record(record, Path("own"))
    sts_cli("report", "own", "--errors", "--no-contrast")
    write_table("own.csv", ["text_a", "text_b", "score"], rows[1:])
    assert "own.csv has changed" in sts_cli("report", "own", "--errors", expect=2).err
    Path("own.csv").unlink()
    assert "Cannot read the data" in sts_cli("report", "own", "--errors", expect=2).err


@pytest.mark.parametrize("target", ["builtins.dict", "elsewhere.Learner"])
def test_stored_settings_may_name_only_groups_and_learners(first, sts_cli, target):
    manifest = json.loads((first / "run.json").read_text())
    manifest["config"]["learner"]["alpha"] = {"_target_": target}
    (first / "run.json").write_text(json.dumps(manifest))
    assert "no known feature group" in sts_cli("report", first, "--errors", expect=2).err


def test_a_missing_setting_is_named(first, sts_cli):
    manifest = json.loads((first / "run.json").read_text())
    del manifest["config"]["folds"]
    (first / "run.json").write_text(json.dumps(manifest))
    assert "lacks the setting 'folds'" in sts_cli("report", first, "--errors", expect=2).err


def test_a_rebuilt_spec_gives_the_same_run():
    groups = ["features.groups=[string_layer,rouge]", "features.drop=[rouge_2,roget]", "seed=3"]
    record = run(load_spec([*groups, *ROUGE[1:], "evaluate=cv"]))
    again = run(stored_spec(record))
    assert again.column_groups == record.column_groups
    assert again.out_of_fold.equals(record.out_of_fold)


def test_tables_left_by_another_report_are_named(first, sts_cli):
    assert "another report" not in sts_cli("report", first).err
    warned = sts_cli("report", first, "--no-contrast").err
    assert "another report: contrast-intervals, paraphrase-above" in warned

"""An edition keeps its files and its recipe, and whatever it scores says which edition it was."""

import json
import shutil
from dataclasses import replace

import pytest

import sts
from experiments.recipes import freeze
from sts.config import load_spec
from sts.encoders.published import SHIPPED
from sts.errors import ConfigError
from sts.model import READY_FOLDER, READY_MODELS, editions
from sts.runner import run
from sts.storage.digests import file_sha256
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.objective import tuning_spec
from sts.sweeps.space import SearchSpace, learner_settings
from sts.workbench.systems import find_system
from tests.encoders.models import needs_torch
from tests.model.small_models import small_model, write_marked

TEXTS = "A dog runs home.", "The dog is running."
NEWEST = editions("basic")[-1]
MARKS = {"basic": [], "instant": [], "best": [pytest.mark.real, needs_torch]}
EDITIONS = [
    pytest.param(edition, marks=MARKS.get(name, [pytest.mark.real]))
    for name in READY_MODELS
    for edition in editions(name)
]


@pytest.mark.parametrize(
    ("folder", "least"), [(READY_FOLDER, 18), (SHIPPED.parent, 3)], ids=["editions", "encoders"]
)
def test_released_files_keep_their_bytes(folder, least):
    lines = (folder / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
    listed = {path: checksum for checksum, path in map(str.split, lines)}
    assert len(listed) >= least
    assert {path: file_sha256(folder / path) for path in listed} == listed


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_frozen_recipe_gives_the_settings_of_its_model(edition):
    """If a group's file gains a setting, the recipe must spell out the value that it had."""

    def settings(holder):
        groups = holder.features.groups.items()
        learner = {
            key: type(value) if hasattr(value, "get_params") else value
            for key, value in learner_settings(holder.learner).items()
        }
        described = [(name, type(group), group.get_params()) for name, group in groups]
        return described, holder.features.columns, type(holder.learner), learner

    model, spec = sts.load(edition), load_spec([f"experiment={edition}"])
    assert settings(spec) == settings(model)
    assert spec.augment == model.training["config"]["data"]["augment"]
    assert spec.config["choices"]["edition"] == model.edition == edition


def test_the_first_recipe_rewrites_and_learns_as_the_release_did():
    spec = load_spec(["experiment=basic@1", "data.augment=0.3", "learner=linear", "workers=1"])
    released = [1.92168404917992, 1.1467647659622429, 2.3164047002644383]
    assert run(spec).predictions["prediction"][:3].tolist() == pytest.approx(released, abs=1e-6)


@pytest.mark.parametrize(
    ("edition", "features"),
    [("basic@1", "fbf16c07bfb7"), pytest.param("fast@1", "c1d03d7e8dc3", marks=pytest.mark.real)],
)
def test_a_study_that_the_release_began_with_a_plain_name_goes_on(edition, features):
    spec = load_spec([f"experiment={edition}", "sweep=svr"])
    space = SearchSpace.parse(spec.config["sweep"]["space"], spec.learner)
    found = fingerprint(tuning_spec(spec, None), space, 1)
    released = ["85cf6dc309e3", "25726acb43e8", features, "191735312a79", "4176a1159481"]
    assert [checksum[:12] for checksum in found.values()] == released


def test_a_frozen_recipe_outlasts_a_change_of_the_defaults(tmp_path):
    spec = load_spec(["experiment=basic", "learner.svr.C=3"])
    freeze(spec, "basic@90", tmp_path)
    (tmp_path / "group").mkdir()
    rouge = "_target_: sts.features.surface.rouge.Rouge\nstem: false"
    (tmp_path / "group/rouge.yaml").write_text(rouge)
    (tmp_path / "learner/ensemble.yaml").write_text("_target_: sts.learners.LinearRegressor")
    frozen = load_spec(["experiment=basic@90"], tmp_path).config
    assert [frozen[key] for key in ("group", "learner", "features", "data")] == [
        spec.config[key] for key in ("group", "learner", "features", "data")
    ]
    assert "edition" not in frozen["choices"]  # It is the user's own.


def test_a_plain_name_is_the_newest_folder(tmp_path, monkeypatch):
    for number in (1, 2, 10):
        shutil.copytree(READY_FOLDER / "basic@1", tmp_path / f"basic@{number}")
    for module in ("sts.model", "sts.model.lookup"):
        monkeypatch.setattr(f"{module}.READY_FOLDER", tmp_path)
    assert [sts.load(name).edition for name in ("basic", "basic@2")] == ["basic@10", "basic@2"]


@pytest.mark.parametrize("name", ["basic@99", "basic@", "basic@01", "basic@*", "basic@1@1"])
def test_an_unknown_edition_lists_those_there_are(name, sts_cli):
    for command in (["score", *TEXTS, "--model"], ["fetch"]):
        assert "basic has basic@1" in sts_cli(*command, name, expect=2).err
    with pytest.raises(ConfigError, match="basic has basic@1"):
        find_system(name, None)


def test_a_folder_may_be_named_like_an_edition_and_a_copy_keeps_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_model().save("basic@99")
    sts.load("basic@1").save("copy")
    assert [sts.load(name).edition for name in ("basic@99", "copy")] == [None, "basic@1"]


def test_outputs_name_the_edition(workspace, sts_cli):
    write_marked(workspace / "marked.csv", count=20)
    column = ("marked.csv", "--columns", "answer")
    for command in (
        ["score", *TEXTS],
        ["explain", *TEXTS],
        ["dedupe", *column],
        ["search", *column, "A dog."],
    ):
        assert json.loads(sts_cli(*command, "--model", "basic", "--json").out)["edition"] == NEWEST
    scored = sts_cli("score", "--model", "basic@1", "--input", "marked.csv")
    assert "basic@1" in scored.err
    assert "basic@1" not in scored.out
    assert "basic@1" in sts_cli("explain", "--model", "basic@1", *TEXTS, "--html", "why.html").out
    assert "basic@1" in (workspace / "why.html").read_text(encoding="utf-8")
    assert "basic@1" in sts_cli("list", "models").out
    assert "basic@1: ready" in sts_cli("fetch", "basic@1").out


def test_trained_models_and_runs_name_the_edition(workspace, sts_cli):
    write_marked(workspace / "marked.csv", count=20)
    report = sts_cli("train", "marked.csv", "--model", "basic", "--output", "own", "--json").out
    assert json.loads(report)["start"]["model"] == "basic"
    assert json.loads(report)["start_edition"] == NEWEST
    assert sts.load_runs()["start_edition"].tolist() == [NEWEST]
    sts_cli("train", "marked.csv", "--model", "own", "--output", "again", "--no-tracking")
    model = sts.load("again")
    assert (model.edition, model.start_edition) == (None, NEWEST)
    replace(model, training={"config": {"start": "fast"}}).save("without-edition")
    assert sts.load("without-edition").start_edition == "fast@1"
    assert load_spec(["experiment=basic"]).config["choices"]["edition"] == NEWEST


def test_a_benchmark_names_the_edition(workspace):
    (workspace / "suite.yaml").write_text("tasks: [{name: news, test: [sample/news]}]")
    found = sts.benchmark(["basic", "basic@1"], "suite.yaml", tracking=False)
    tables = found.tables()
    assert list(found.table.index) == ["basic", "basic@1"]
    assert [row[-2] for row in tables["systems"].rows] == [NEWEST, "basic@1"]
    assert f"{NEWEST} for basic." in tables["table"].note
    assert found.results["basic", "news"].record.config["edition"] == NEWEST

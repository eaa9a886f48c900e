"""Names that the last release documented still work, and what is stored now names no module."""

import json
import re
from pkgutil import resolve_name

import pytest

import sts
from sts.config import load_spec
from sts.config.search_path import group_settings
from sts.features import FeatureGroup
from sts.kinds import GROUPS, LEARNERS, dotted_name, find_class, kind_of
from sts.migrations.classes import KINDS
from sts.model import READY_MODELS
from sts.model.lookup import find_model
from tests.compatibility.released import FORMAT_2

DOCUMENTED = (FORMAT_2 / "names.txt").read_text(encoding="utf-8").split()
MODULE_OF_OURS = re.compile(r"\bsts\.(features|learners)\.")


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_name_that_the_last_manual_shows_resolves(name):
    assert resolve_name(name) is not None


def test_each_class_path_that_the_first_release_stored_leads_to_its_class():
    for path, kind in KINDS.items():
        assert find_class(kind, FeatureGroup, "").__name__ == path.rpartition(".")[2]


@pytest.mark.parametrize("target", ["sts.features.surface.rouge.Rouge", "rouge"])
def test_a_users_config_may_name_a_group_by_its_path_or_its_kind(target, tmp_path):
    (tmp_path / "group").mkdir()
    (tmp_path / "group" / "mine.yaml").write_text(f"_target_: {target}\nstem: false")
    group = load_spec(["features.groups=[mine]"], tmp_path).features.groups["mine"]
    assert (kind_of(type(group)), group.stem) == ("rouge", False)


def test_every_built_in_group_and_learner_has_a_kind():
    configured = {each["_target_"] for each in group_settings().values() if "_target_" in each}
    assert configured == set(GROUPS.values())
    assert {f"sts.learners.{name}" for name in sts.learners.__all__} == set(LEARNERS.values())
    for kind in GROUPS | LEARNERS:
        assert kind_of(resolve_name(dotted_name(kind))) == kind


def test_a_run_an_ablation_and_their_store_name_no_module(workspace, sts_cli):
    few = ["features.groups=[rouge,length]", "learner=ensemble", "learner.lightgbm.n_estimators=5"]
    sts_cli("run", *few, "hydra.run.dir=out/run")
    sts_cli("ablate", *few, "--groups", "--alone", "folds=2", "hydra.run.dir=out/ablation")
    stored = [
        path for path in workspace.rglob("*") if path.is_file() and ".hydra" not in path.parts
    ]
    assert {"run.json", "manifest.json", "ablation.json", "mlflow.db"} <= {p.name for p in stored}
    assert [path for path in stored if MODULE_OF_OURS.search(path.read_text("latin-1"))] == []
    manifest = json.loads((workspace / "out/run/model/manifest.json").read_bytes())
    assert [group["kind"] for group in manifest["groups"]] == ["rouge", "length"]
    assert set(sts.load_runs()["learner._target_"].dropna()) == {"sts.learners.EnsembleRegressor"}


@pytest.mark.parametrize("name", READY_MODELS)
def test_a_ready_model_names_no_module(name):
    assert not MODULE_OF_OURS.search((find_model(name) / "manifest.json").read_text("utf-8"))

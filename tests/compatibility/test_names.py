"""Names that a release offered still work, and what is stored now names no module."""

import json
import re
from importlib import import_module

import pytest

import sts
from sts.config import load_spec
from sts.config.search_path import group_settings
from sts.kinds import GROUPS, LEARNERS, dotted_name, kind_of
from sts.model import READY_MODELS
from sts.model.lookup import find_model
from sts.renamed import RENAMED
from tests.compatibility.released import FORMAT_1

RELEASED = (FORMAT_1 / "names.txt").read_text(encoding="utf-8").split()
MODULE_OF_OURS = re.compile(r"\bsts\.(features|learners)\.")


def imported(name):
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


@pytest.mark.parametrize("name", sorted({*RELEASED, *RENAMED}))
def test_a_released_name_imports_as_the_present_object(name):
    assert imported(name) is imported(RENAMED.get(name, name))


def test_the_table_points_at_where_things_are_defined():
    """Studies of format 1 are found by going from a class's module back to its first one."""
    for present in RENAMED.values():
        module = present.rpartition(".")[0]
        assert getattr(imported(present), "__module__", module) == module


@pytest.mark.parametrize(
    "statement", ["import sts.nowhere", "from sts.analysis.errors import blue"]
)
def test_a_name_that_never_existed_is_an_import_error(statement):
    with pytest.raises(ImportError):
        exec(statement)


@pytest.mark.parametrize("target", ["sts.features.rouge.Rouge", "rouge"])
def test_a_users_config_may_name_a_group_as_released_or_by_its_kind(target, tmp_path):
    (tmp_path / "group").mkdir()
    (tmp_path / "group" / "mine.yaml").write_text(f"_target_: {target}\nstem: false")
    group = load_spec(["features.groups=[mine]"], tmp_path).features.groups["mine"]
    assert (kind_of(type(group)), group.stem) == ("rouge", False)


def test_every_built_in_group_and_learner_has_a_kind():
    configured = {each["_target_"] for each in group_settings().values() if "_target_" in each}
    assert configured == set(GROUPS.values())
    assert {f"sts.learners.{name}" for name in sts.learners.__all__} == set(LEARNERS.values())
    for kind in GROUPS | LEARNERS:
        assert kind_of(imported(dotted_name(kind))) == kind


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

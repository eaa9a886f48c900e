import json
import math
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from sts import load_runs
from sts.analysis.ablation import (
    ablate,
    as_json,
    is_ablation,
    load_ablation,
    plan_variants,
    save_ablation,
)
from sts.config import load_spec
from sts.errors import FormatError, StsError
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.runner import run
from sts.tracking.lookup import find_runs, run_folder

SYSTEM = ["learner=linear", "features.groups=[string,rouge]", "features.drop=[]", "folds=2"]


class Lengths(FeatureGroup):
    computed: ClassVar[list] = []

    def columns(self):
        return ["length_gap", "constant"]

    def compute(self, pairs):
        self.computed.extend(pairs)
        return np.array([[abs(len(a.text) - len(b.text)), 1] for a, b in pairs])


class Counted(LinearRegression):
    """Has a setting for each column, as LightGBM can, and notes it at every fit."""

    fits: ClassVar[list] = []

    def __init__(self, monotone_constraints=None):
        super().__init__()
        self.monotone_constraints = monotone_constraints

    def fit(self, X, y):
        self.fits.append(tuple(self.monotone_constraints))
        return super().fit(X, y)


@pytest.fixture(scope="module")
def spec():
    return load_spec([*SYSTEM, "evaluate=cv"])


def test_the_plan(spec):
    unions = {"mixed": ["string", "rouge_w"], "all": ["string", "rouge"]}
    plan = {each.title: each.columns for each in plan_variants(spec.features, unions=unions)}
    assert len(plan) == 2 * (9 + 2 + 2) - 1
    assert plan["jaro alone"] == ("jaro",)
    assert plan["without group mixed"] == ("rouge_1", "rouge_2", "rouge_su4")
    assert plan["without group string"] == plan["group rouge alone"]


def test_a_variant_equals_the_run_that_it_stands_for(spec):
    result = ablate(spec, plan_variants(spec.features, ["without"], ["group"]))
    full = run(spec).metrics.values["cv/pearson"]
    less = run(replace(spec, features=spec.features.without(["string"]))).metrics.values
    mean = result.variants[0].mean
    assert (mean.pearson, mean.change) == pytest.approx(
        (less["cv/pearson"], less["cv/pearson"] - full)
    )
    assert mean.interval.low < mean.change < mean.interval.high


def test_nothing_is_done_twice_and_undefined_results_are_stored(spec, empty_cache, tmp_path):
    spec = replace(
        spec,
        features=FeatureSet({"lengths": Lengths()}),
        learner=Counted([-1, 0]),
        evaluate="test",
        test=(replace(spec.test[0], pairs=tuple((a, f"{b} !") for a, b in spec.test[0].pairs)),),
    )
    result = ablate(spec, plan_variants(spec.features))
    assert len(result.variants) == 5
    assert Counted.fits == [(-1, 0), (-1,), (0,)]
    assert len(Lengths.computed) == 270 + 45

    by_title = {each.title: each.mean for each in result.variants}
    assert by_title["without constant"].interval == (0, 0)
    assert math.isnan(by_title["constant alone"].change)
    assert "constant" in by_title["constant alone"].undefined
    path = save_ablation(result, tmp_path)
    assert as_json(load_ablation(tmp_path)) == as_json(result)
    earlier = {key: value for key, value in as_json(result).items() if key != "clustered"}
    path.write_text(json.dumps(earlier | {"format_version": 2}))
    assert "too narrow" in load_ablation(tmp_path).method()
    assert "too narrow" not in result.method()
    path.write_text(json.dumps(as_json(result) | {"format_version": 99}))
    with pytest.raises(FormatError, match="Upgrade"):
        load_ablation(tmp_path)


def test_the_command_tracks_one_parent(workspace, sts_cli):
    arguments = [*SYSTEM, "--groups", "--alone", "--union", "R*=rouge_1,jaro"]
    printed = sts_cli("ablate", *arguments).out
    assert "Each group alone" in printed
    assert "left out" not in printed
    (folder,) = workspace.glob("outputs/*/*")
    ablation = load_ablation(folder)
    assert (ablation.name.partition(",")[0], ablation.on) == (
        "ablation-sample-string+rouge-linear",
        "cv",
    )

    runs = load_runs().set_index("name")
    parent, child = runs.loc[ablation.name], runs.loc["group R* alone"]
    assert sorted(runs["kind"]) == ["ablation", "variant", "variant", "variant"]
    assert set(runs["status"]) == {"FINISHED"}
    assert (child["parent"], child["ablation.columns"]) == (parent["id"], "jaro,rouge_1")
    assert child["cv/change"] == pytest.approx(child["cv/pearson"] - parent["cv/pearson"])
    assert is_ablation(run_folder(parent["id"]))
    for reference in (folder, parent["id"]):
        with pytest.raises(StsError, match="is an ablation"):
            find_runs([reference])


def test_on_test_sets_without_tracking(tmp_path, monkeypatch, sts_cli):
    monkeypatch.chdir(tmp_path)
    arguments = ["ablate", *SYSTEM, "evaluate=test", "tracking.enabled=false", "--groups"]
    printed = json.loads(sts_cli(*arguments, "--json").out)
    assert (printed["on"], printed["full"]["effects"][-1]["pairs"]) == ("test", 135)
    assert sts_cli(*arguments, "--left-out", "--by-set").out.count("]\n") == 2 * 4
    assert [path.name for path in tmp_path.iterdir()] == ["outputs"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--union=KB=wordnet", "'wordnet', which is neither a group"),
        ("--union=rouge=jaro", "the name of a group"),
        ("--union=KB", "is not like"),
        ("learner=none", "Choose a learner"),
        ("evaluate=both", "one at a time"),
        ("features.groups=[baseline]", "nothing to ablate"),
    ],
)
def test_mistakes_are_refused_before_any_work(tmp_path, monkeypatch, sts_cli, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in sts_cli("ablate", arguments, expect=2).err
    assert not list(tmp_path.iterdir())

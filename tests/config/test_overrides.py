from itertools import product

import pytest

from sts.config import load_spec
from sts.config.overrides import key_of, run_name, true_choices, what_varies

DEFAULTS = {"data": "sample", "features": "basic", "learner": "standard"}
LONG = [f"group.some_group.setting_number_{number}=0.12345" for number in range(6)]
FOLDER = "/data/projects" + "/a_long_folder" * 20


def names(*lists):
    """The names of a multirun's jobs. Each argument is an override, or a list of them."""
    grid = list(product(*([each] if isinstance(each, str) else each for each in lists)))
    found = []
    for job, varied in zip(grid, what_varies(grid), strict=True):
        typed = {key_of(each): each.partition("=")[2] for each in job}
        groups = typed.get("features.groups", "").strip("[]").split(",")
        found.append(run_name(true_choices(DEFAULTS | typed, job, groups), job, varied))
    return found


@pytest.mark.parametrize(
    ("overrides", "name"),
    [
        ("features.groups=[rouge,length]", "sample-rouge+length-standard"),
        ("features.groups=rouge learner.C=3", "sample-rouge-standard,learner.C=3"),
        ("features=thesis features.groups=[rouge]", "sample-rouge-standard,features=thesis"),
        ("experiment=basic", "sample-basic"),
        (
            "experiment=lexical features.groups=[rouge] learner=linear",
            "sample-lexical-rouge-linear",
        ),
        ("sweep=svr sweep.trials=3 workers=1 resume=false", "sample-basic-standard,sweep=svr"),
        ("data.train=sample data.test=[]", "custom-basic-standard,data.train=sample,data.test=[]"),
    ],
)
def test_a_name_says_what_ran(overrides, name):
    assert load_spec(overrides.split()).name == name


def test_replaced_features_are_not_recorded_as_the_preset_or_shown_beside_its_figures():
    spec = load_spec(["features=thesis", "features.groups=[rouge]"])
    assert (spec.config["choices"]["features"], spec.published) == ("rouge", None)


@pytest.mark.parametrize(
    ("values", "telling"),
    [
        (["learner.C=1", "learner.C=10"], ["learner.C=1,", "learner.C=10,"]),
        (["workers=1", "workers=2"], ["workers=1", "workers=2"]),
        (["learner=linear", "learner=none"], ["basic-linear", "basic-none"]),
        ([f"data.test=[{FOLDER}/{each}{FOLDER}.csv]" for each in ("pos", "neg")], ["pos", "neg"]),
        (
            [f"features.groups=[{'some_group,' * 9}{each}]" for each in ("esa", "lsa,pmi")],
            ["custom-standard,features.groups=...esa]", "features.groups=...lsa,pmi]"],
        ),
    ],
)
def test_long_names_keep_what_varies(values, telling):
    for name, part in zip(names(*LONG, values), telling, strict=True):
        assert part in name
        assert len(name) <= 120


def test_names_differ_however_much_must_be_left_out():
    assert names(*LONG, "seed=1") != names(*LONG, "seed=2")
    found = names([f"note={each}{'x' * 300}" for each in "ab"], ["seed=0", "seed=1"])
    assert len(set(found)) == 4
    assert max(map(len, found)) < 220

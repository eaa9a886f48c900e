import pytest

from sts.config import load_spec
from sts.config.compose import compose_config
from sts.config.search_path import config_files
from sts.errors import ConfigError, DataError

ON_THE_SAMPLE = ["data.train=[sample-train]", "data.test=[sample]"]
CHOICES = [
    f"{group}={name}"
    for group in ("features", "learner", "experiment")
    for name in config_files(group)
]


@pytest.mark.parametrize("choice", CHOICES)
def test_every_choice_builds(choice):
    spec = load_spec([choice, *ON_THE_SAMPLE])
    assert spec.features.columns
    assert hasattr(spec.learner, "fit")


@pytest.mark.parametrize("year", range(2013, 2018))
def test_each_year_trains_on_earlier_years_only(year):
    data = compose_config([f"data=sts{year}"]).data
    assert list(data.train) == ["sts2012-train", *(f"sts{each}" for each in range(2012, year))]
    assert list(data.test) == [f"sts{year}"]


def test_the_thesis_keeps_eleven_of_its_fourteen_measures():
    assert len(load_spec(["features=thesis"]).features.columns) == 11
    assert len(load_spec(["features=thesis", "features.drop=[]"]).features.columns) == 14


def test_groups_and_columns_are_chosen_and_dropped():
    overrides = ["features=thesis", "features.groups=[rouge,roget]"]
    assert load_spec(overrides).features.columns[-2:] == ["rouge_su4", "roget"]
    features = load_spec([*overrides, "features.drop=[roget,rouge_2]"]).features
    assert features.columns == ["rouge_1", "rouge_w", "rouge_su4"]
    assert list(features.groups) == ["rouge"]


def test_a_name_tells_the_choices_and_what_was_changed():
    spec = load_spec(["learner=standard", "learner.C=3", "workers=1", "group.rouge.stem=false"])
    assert spec.name == "sample-basic-standard,learner.C=3,group.rouge.stem=false"
    assert spec.features.groups["rouge"].stem is False


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("learner=two_faced", "two_phase"),
        ("learner.Cost=1", "learner.Cost"),
        ("+learner.Cost=1", "Cost"),
        ("+fold=3", "fold"),
        ("+data.tests=[a]", "data.tests"),
        ("features.groups=[rogue]", "Did you mean"),
        ("features.drop=[rouge_9]", "Cannot drop rouge_9"),
        ("features.groups=[]", "No feature is left"),
        ("data.protocol=mixed", "pooled, per_set"),
        ("folds=1", "folds must be a whole number of at least 2, not 1"),
        ("seed=${sead}", "'sead' not found"),
        ("learner.C=-1", "learner.C must be"),
        ("tracking.enabled=no", "true or false"),
        ("data.augment=2", "from 0 to 1"),
    ],
)
def test_mistakes_are_named(override, message):
    with pytest.raises(ConfigError, match=message):
        load_spec([override])


def test_a_groups_settings_are_checked_before_any_work():
    with pytest.raises(ConfigError, match="stem"):
        load_spec(["group.rouge.stem=perhaps"])


def test_the_users_files_add_to_ours_and_win(tmp_path):
    for name, content in {
        "group/mine.yaml": "_target_: sts.features.surface.strings.LevenshteinSimilarity",
        "features/basic.yaml": "groups: [mine]",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content)
    assert load_spec([], tmp_path).features.columns == ["levenshtein"]
    assert "levenshtein" not in load_spec().features.columns


@pytest.mark.parametrize(
    ("labels", "override", "gold"),
    [
        ("good bad bad", "data.positive=bad", [0, 1, 1]),
        ("5 -99 0", "data.missing=[-99]", [5, 0]),
        ("high low mid", "data.classes=[low,mid,high]", [2, 0, 1]),
    ],
)
def test_the_keys_for_labels_reach_the_files_reader(tmp_path, labels, override, gold):
    rows = (f"a red car,a car of colour {n},{label}\n" for n, label in enumerate(labels.split()))
    (tmp_path / "own.csv").write_text("first,second,label\n" + "".join(rows))
    (read,) = load_spec([f"data.train=['{tmp_path}/own.csv']", override]).train
    scores = read.scored().gold
    assert (scores - scores.min()).tolist() == gold


def test_too_long_reaches_the_files_reader(tmp_path):
    (tmp_path / "own.csv").write_text(
        f"first,second,score\na car,{'a van ' * 9},1\na car,a car,5\n"
    )
    overrides = [f"data.train=['{tmp_path}/own.csv']", "data.max_characters=20"]
    with pytest.raises(DataError, match=r"data\.too_long=skip"):
        load_spec(overrides)
    (skipped,), (cut,) = (
        load_spec([*overrides, f"data.too_long={x}"]).train for x in ("skip", "cut")
    )
    assert (len(skipped.scored()), len(cut.scored())) == (1, 2)
    assert len(cut.pairs[0][1]) <= 20

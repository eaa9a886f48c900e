"""The examples of docs/guides/extending.md, as they stand and with a newcomer's mistakes."""

import json
import sys
from pathlib import Path

import pytest

import sts
from sts.config import load_spec
from sts.config.stored import stored_spec
from sts.errors import StsError
from sts.runner import run
from tests.guides import run_guide, save_files

PAGE = "docs/guides/extending.md"
CHOICES = ["data=tickets", "learner=neighbours", "features.groups=[opening]"]
GROUP, GROUP_FILE = "mine/groups.py", "conf/group/opening.yaml"
LEARNER, LEARNER_FILE = "mine/learners.py", "conf/learner/neighbours.yaml"
DATA_FILE = "conf/data/tickets.yaml"


@pytest.fixture
def project(tmp_path, monkeypatch):
    save_files(PAGE, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
        del sys.modules[name]


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def test_the_page_runs_through_to_a_model_that_scores(workspace):
    (printed,) = run_guide(PAGE, workspace)
    assert float(printed.split()[-1]) == 9.25  # Its two neighbours have 9 of 10, and 95%.
    metrics = json.loads((workspace / "first/metrics.json").read_text())
    assert {"pearson/chat", "pearson/questions"} <= metrics.keys()
    own = json.loads((workspace / "first/models/chat/manifest.json").read_text())
    assert list(own["training"]["sets"]) == ["data/chat.csv"]
    assert own["groups"][-1]["parameters"] == {"words": 2}
    with pytest.raises(sts.StsError, match="STS_PLUGINS"):
        sts.load(workspace / "first")


def test_list_shows_the_users_choices(project, sts_cli):
    assert "Support tickets" in sts_cli("list", "data", "--config-dir", "conf").out
    assert "Me, 2027" in sts_cli("list", "groups", "--config-dir", "conf").out
    assert "does not exist" in sts_cli("list", "data", "--config-dir", "cnf", expect=2).err


def test_a_declaration_can_serve_from_any_folder(project, monkeypatch):
    Path(DATA_FILE).write_text('train: "${config_dir:}/../data/chat.csv"')
    monkeypatch.chdir("mine")
    spec = load_spec(CHOICES, project / "conf")
    assert ([len(each) for each in spec.train], spec.test, spec.protocol) == ([3], (), "pooled")


def test_one_value_does_not_fill_two_columns(project):
    edit(GROUP, '["shared_opening"]', '["shared_opening", "other"]')
    with pytest.raises(StsError, match=r"SharedOpening gave 1 value.* has 2 column"):
        run(load_spec(CHOICES, Path("conf")))


def test_a_run_on_one_file_read_in_two_ways_can_be_rebuilt(project):
    edit(DATA_FILE, "- data/chat.csv", "- {path: data/mail.jsonl, columns: [2, 1], scale: 0-100}")
    spec = load_spec(CHOICES, Path("conf"))
    assert [each.pairs for each in stored_spec(run(spec)).train] == [s.pairs for s in spec.train]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (GROUP_FILE, "mine.groups", "mien.groups", "no module mien.*PYTHONPATH"),
        (GROUP_FILE, "mine.groups", "mine", "group.opening.*mine has no SharedOpening"),
        (GROUP_FILE, ".SharedOpening", ".Shared", r"mine\.groups has no Shared\."),
        (GROUP_FILE, "_target_", "target", "opening.yaml must name the group's class"),
        (GROUP_FILE, "words:", "word:", "group.opening.*argument 'word'"),
        (GROUP, "SimilarityGroup):", "SimilarityGroup)", r"SyntaxError.*groups\.py, line 4"),
        (GROUP, "(SimilarityGroup)", "", "subclass of sts.features.SimilarityGroup"),
        (GROUP, "SimilarityGroup", "FeatureGroup", r"needs a method compute\("),
        (GROUP, "def columns", "def names", r"needs a method columns\("),
        (GROUP, "def columns(self):\n        return", "columns =", r"a method columns\("),
        (GROUP, '["shared_opening"]', '"shared_opening"', "a list of names"),
        (GROUP, "def similarity", "def score", r"needs a method similarity\("),
        (GROUP, "self.words", "self.count", "stores each argument"),
        (LEARNER, '@storable("neighbours")', "@storable", "needs a name for the learner"),
        (LEARNER_FILE, "_target_", "class", "learner must name its class"),
        (LEARNER_FILE, "count:", "k:", "learner.*argument 'k'"),
        (LEARNER, "RegressorMixin, BaseEstimator", "", "subclass of sklearn.base.BaseEstimator"),
        (LEARNER, "def predict", "def apply", r"needs a method predict\("),
        (LEARNER, "def load_fitted", "def load", r"needs a method load_fitted_state\("),
        (LEARNER, "self.count", "self.k", "stores each argument"),
        (DATA_FILE, "test:", "tests:", "no setting data.tests"),
        (DATA_FILE, "label:", "lable:", "mail.jsonl.*unknown key lable.*label"),
        (DATA_FILE, "path: data/march.csv, ", "", "has no path"),
        (DATA_FILE, "data/chat.csv", "chat.csv", "neither a file nor.*Paths count from"),
        (DATA_FILE, "scale: 0-10\n", "scale: 10\n", "such as 0-5, not 10"),
        (DATA_FILE, "scale: 0-10\n", "scale: 0-5\n", "chat.csv, line 2.*outside"),
        (DATA_FILE, "label: percent", "group: [percent]", "data.group.*one name or position"),
        (DATA_FILE, "0-100}", "0-100", r"tickets\.yaml is not valid YAML"),
    ],
)
def test_a_mistake_in_a_file_is_named(project, file, old, new, message):
    edit(file, old, new)
    with pytest.raises(StsError, match=message):
        load_spec(CHOICES, Path("conf"))


@pytest.mark.parametrize(
    ("file", "moved", "message"),
    [
        (GROUP_FILE, "conf/opening.yaml", "DIR/group/opening.yaml, with --config-dir"),
        (DATA_FILE, "conf/tickets.yaml", "DIR/data/tickets.yaml, with --config-dir"),
        (DATA_FILE, "conf/data/tickets.yml", r"Rename conf.data.tickets\.yml"),
    ],
)
def test_a_misplaced_file_is_named(project, file, moved, message):
    Path(file).rename(moved)
    with pytest.raises(StsError, match=message):
        load_spec(CHOICES, Path("conf"))

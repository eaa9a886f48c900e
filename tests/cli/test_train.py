import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.data.loading import load_sets
from sts.data.pairs import UNIT_SCALE
from sts.evaluation.decisions import held_out_decisions
from sts.features import FeatureGroup
from sts.features.feature_set import FeatureSet
from sts.learners.folds import fold_ids
from sts.runner import RunSpec, run
from sts.runner.adaptation import adaptation_spec, compare_with_start
from sts.runner.fitting import fold_groups
from sts.tracking.store import open_store
from tests.guides import run_guide
from tests.model.small_models import small_model, write_marked

TRAIN = ("train", "marked.csv", "--model", "basic", "--output", "mine")
PAIR = ("A dog runs home.", "The dog is running.")


def test_training_is_tracked_and_keeps_no_text_elsewhere(sts_cli, workspace, empty_cache):
    marked = write_marked(workspace / "marked.csv")
    outcome = sts_cli("train", marked, *TRAIN[2:], "--group", "question", "--json")
    report = json.loads(outcome.out)
    assert (report["pairs"], report["folds"], report["scale"]) == (100, 4, [0, 10])
    trained, start = report["trained"], report["start"]
    assert trained["pearson_ci_low"] < trained["pearson"] < trained["pearson_ci_high"]
    assert trained["pearson"] > start["pearson"] - 0.03
    assert "data." not in outcome.err

    store = open_store()
    logged = store.client.get_run(report["run_id"])
    assert logged.info.status == "FINISHED"
    assert logged.data.metrics["cv_start/pearson"] == start["pearson"]
    run_uri, model_id = f"runs:/{report['run_id']}/model", logged.outputs.model_outputs[0].model_id
    store.client.create_registered_model("grader")
    source = store.client.get_logged_model(model_id).artifact_location
    store.client.create_model_version("grader", source)
    for uri in (run_uri, f"models:/{model_id}", "models:/grader/1"):
        assert sts.similarity(*PAIR, model=uri) == sts.similarity(*PAIR, model="mine")
    assert "Cannot get" in sts_cli("score", "--model", "runs:/0a/model", *PAIR, expect=2).err

    assert sts.similarity("x", "x", model="mine") == 10
    assert str(workspace) not in (workspace / "mine" / "manifest.json").read_text()
    assert sorted(path.name for path in workspace.iterdir()) == ["marked.csv", "mine", "mlruns"]
    assert not list(empty_cache.rglob("*.sqlite"))


def test_yes_no_labels_from_a_model_that_is_then_deleted(sts_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_marked(tmp_path / "marked.csv", lambda gold: "yes" if gold > 2.5 else "no")
    small_model().save("mine")
    printed = sts_cli(*TRAIN, "--model", "mine", "--no-tracking").out
    assert all(word in printed for word in ("accuracy", "F1", "answers yes from"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["marked.csv", "mine"]
    rows = json.loads(sts_cli("score", "--model", "mine", "--input", "marked.csv", "--json").out)
    assert np.mean([row["decision"] == row["mark"] for row in rows]) > 0.6


@pytest.fixture
def train(sts_cli, tmp_path, monkeypatch):
    """Trains on the sample with its labels rewritten, and returns the report."""
    monkeypatch.chdir(tmp_path)

    def call(label, *flags):
        write_marked(tmp_path / "marked.csv", label)
        return json.loads(sts_cli(*TRAIN, "--no-tracking", "--json", *flags).out)

    return call


def test_equal_texts_get_the_top_of_the_users_scale(train):
    report = train(lambda gold: round(1 + 1.2 * gold))
    assert (report["scale"], report["measure"]) == ([1, 7], "pearson")
    assert sts.similarity("x", "x", model="mine") == 7


def test_ordered_classes_are_judged_by_rank(train):
    names = ["wrong", "partly", "right"]
    report = train(lambda gold: names[int(gold // 2)], "--classes", ",".join(names))
    assert (report["scale"], report["measure"]) == ([0, 2], "spearman")
    assert report["trained"]["spearman"] > 0.3


@pytest.mark.parametrize(("positive", "measure"), [("rare", "f1"), ("common", "f1_no")])
def test_a_rare_answer_is_given_and_judged_by_its_f1(train, sts_cli, positive, measure):
    is_rare = (lambda gold: gold > 4.7) if positive == "rare" else (lambda gold: gold < 0.1)
    report = train(lambda gold: "rare" if is_rare(gold) else "common", "--positive", positive)
    assert report["measure"] == measure
    assert report["trained"][measure] == pytest.approx(report["start"][measure], abs=0.1)
    assert "better" not in report["verdict"]
    rows = json.loads(sts_cli("score", "--model", "mine", "--input", "marked.csv", "--json").out)
    assert {row["decision"] for row in rows} == {"yes", "no"}


def test_labels_unrelated_to_the_texts_get_a_warning(sts_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generator = np.random.default_rng(0)
    write_marked(tmp_path / "marked.csv", lambda _: generator.integers(1, 6))
    assert "Is --label the right column?" in sts_cli(*TRAIN, "--no-tracking").err


def test_no_label_of_a_fold_reaches_its_decisions(monkeypatch):
    """The labels of one fold are turned round, which must leave its answers as they were."""
    (pairs,) = load_sets(["sample-train/captions"])
    pairs = replace(
        pairs,
        pairs=tuple((f"{first} {n}", second) for n in range(3) for first, second in pairs.pairs),
        rows=np.arange(3 * len(pairs)),
        gold=np.tile([float("man" in first or len(first) % 2) for first, _ in pairs.pairs], 3),
        scale=UNIT_SCALE,
    )
    in_fold = fold_ids(fold_groups([pairs]), 3, 0) == 0
    answers = []

    def watched(*arguments):
        answers.append(held_out_decisions(*arguments))
        return answers[-1]

    monkeypatch.setattr("sts.runner.adaptation.held_out_decisions", watched)
    for gold in (pairs.gold, np.where(in_fold, 1 - pairs.gold, pairs.gold)):
        spec = adaptation_spec(small_model(), replace(pairs, gold=gold), start_name="s", folds=3)
        compare_with_start(small_model(), spec, run(spec))
    np.testing.assert_array_equal(
        np.array(answers[:2])[:, in_fold], np.array(answers[2:])[:, in_fold]
    )


class SeenWords(FeatureGroup):
    learns = True

    def columns(self):
        return ["seen_words"]

    def fit(self, pairs, gold=None):
        self.words_ = {word for pair in pairs for text in pair for word in text.split()}
        return self

    def compute(self, pairs):
        return np.array([[len({*a.words} & {*b.words} & self.words_)] for a, b in pairs], float)


def test_a_group_that_learned_keeps_what_it_learned():
    captions, news = load_sets(["sample-train/captions", "sample-train/news"])
    features, learner = FeatureSet({"seen": SeenWords()}), sts.learners.LinearRegressor()
    first = RunSpec(name="start", train=(captions,), test=(), features=features, learner=learner)
    start = run(first).models["pooled"]
    spec = adaptation_spec(start, news, start_name="start", folds=3)
    record = run(spec)
    group = start.features.groups["seen"]
    assert record.models["pooled"].features.groups["seen"].words_ == group.words_
    assert group.learns
    _, unadapted = compare_with_start(start, spec, record)
    assert unadapted.mean_error == pytest.approx(abs(start.predict(news.pairs) - news.gold).mean())


@pytest.mark.parametrize(
    ("marked", "arguments", "message"),
    [
        ({}, ["--output", "."], "other files"),
        ({}, ["--output", "marked.csv/model"], "not a writable folder"),
        ({}, ["--scale", "0-5"], "--scale"),
        ({}, ["--group", "question", "--folds", "5"], "--folds can be 4"),
        ({"count": 12}, [], "needs 20"),
        ({"label": lambda gold: ""}, [], "--label"),
        ({"label": lambda gold: 3}, [], "nothing to learn"),
    ],
)
def test_a_mistake_is_refused_before_the_work(
    sts_cli, tmp_path, monkeypatch, marked, arguments, message
):
    monkeypatch.chdir(tmp_path)
    file = write_marked(tmp_path / "marked.csv", **marked)
    outcome = sts_cli(*TRAIN, *arguments, expect=2)
    assert message in outcome.err
    assert "data." not in outcome.err
    assert list(tmp_path.iterdir()) == [file]


def test_the_guide_to_grading(workspace):
    write_marked(workspace / "marked.csv")
    _, explained, trained, graded = run_guide(
        "docs/guides/grading-answers.md", workspace, model="basic"
    )
    with (workspace / "scored.csv").open() as file:
        scores = {row["student"]: float(row["similarity"]) for row in csv.DictReader(file)}
    assert scores["Ana"] > scores["Dev"]
    assert "release oxygen" in explained
    assert "on the scale 0-10" in trained
    rows = list(csv.DictReader(io.StringIO(graded)))
    assert [float(row["similarity_low"]) < float(row["similarity_high"]) for row in rows] == [
        True
    ] * 4

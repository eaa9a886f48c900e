"""Long texts are compared passage by passage, so that every part of them counts."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sts
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.data.pairs import PairSet
from sts.errors import ConfigError, DataError
from sts.runner import run
from sts.runner.protocol import POOLED
from sts.text.frozen.passages import is_longer, length, split_sentences

SENTENCES = [first for first, _ in load_sets(["sample-train/news"])[0].pairs]
SENTENCES = [f"{each.rstrip('.')}." for each in dict.fromkeys(SENTENCES)]
OWN, OTHER = SENTENCES[:40], SENTENCES[40:80]
RECIPE = ["Knead the dough and let it rest.", "Bake it until the crust is golden."]
MODELS = ["basic", "instant", pytest.param("fast", marks=pytest.mark.real)]


def text(*parts):
    return " ".join(sentence for part in parts for sentence in part)


@given(st.text("ab. \n,;猫。1", max_size=400), st.integers(16, 40))
def test_splitting_keeps_every_character_and_the_limit(whole, most):
    sentences = split_sentences(whole, most)
    assert "".join("".join(sentences).split()) == "".join(whole.split())
    assert all(0 < length(each) <= most for each in sentences)


@given(st.text("abcdefgh 1.é猫", max_size=60), st.integers(1, 20))
def test_the_quick_test_of_length_agrees_with_counting(whole, most):
    assert is_longer(whole, most) == (length(whole) > most)


def test_sentences_end_at_marks_and_blank_lines_but_not_at_abbreviations():
    whole = 'Dr. Li met J. Fox at 3.5 km. "Was it\nfar?" It was not\n\n1. Go home now. '
    whole += "猫が寝る。犬が走る。"
    assert split_sentences(whole, 64) == [
        "Dr. Li met J. Fox at 3.5 km.",
        '"Was it\nfar?"',
        "It was not",
        "1. Go home now.",
        "猫が寝る。",
        "犬が走る。",
    ]


@pytest.mark.parametrize("name", MODELS)
def test_a_change_counts_alike_wherever_it_stands(name, caplog):
    whole = text(OWN)
    changed = [text(RECIPE, OWN), text(OWN[:20], RECIPE, OWN[20:]), text(OWN, RECIPE)]
    scores = sts.similarity([whole] * 3, changed, name)
    assert scores.max() < 4.97
    assert np.ptp(scores) < 1e-6
    assert not caplog.records  # Nothing was cut off.


@pytest.mark.parametrize("name", MODELS)
def test_order_costs_nothing_and_each_replaced_part_does(name):
    whole, shuffled = text(OWN), Random(0).sample(OWN, len(OWN))
    pairs = [(whole, text(OTHER[:count], shuffled[count:])) for count in range(0, 41, 10)]
    scores = sts.similarity(pairs, model=name)
    assert scores[0] == pytest.approx(5)
    assert (np.diff(scores) < -0.3).all()
    assert sts.similarity([pair[::-1] for pair in pairs], model=name) == pytest.approx(scores)


def test_short_pairs_keep_their_scores_beside_long_ones_and_the_rules_hold():
    model, short = sts.load("basic"), ("A dog runs home.", "The dog is running.")
    whole = replace(model, features=replace(model.features, passage_length=None))
    pairs = [(text(OWN), text(OTHER)), short, (text(OWN), ""), (text(OWN), f" {text(OWN)}")]
    assert model.predict(pairs)[1:].tolist() == pytest.approx([whole.predict([short])[0], 0, 5])


def test_explain_shows_which_passages_have_no_counterpart(workspace, sts_cli):
    changed = OWN[3].replace(" ", " not ", 1)
    pair = text(OWN, ["<b>Knead the dough and let it rest.</b>"]), text(OWN[:3], [changed], OWN[4:])
    found = sts.load("basic").explain(*pair)
    terms = [found.baseline, *found.contributions.values(), *found.adjustments.values()]
    assert sum(terms) == pytest.approx(found.score)
    assert sum(each.share * each.score for each in found.passages) == pytest.approx(found.score)
    assert [each.text[:8] for each in found.passages if each.counterpart is None] == ["<b>Knead"]
    assert found.differences["negations"] == ([], ["not"])
    printed = sts_cli("explain", "--model", "basic", *pair, "--html", "why.html").out
    page = (workspace / "why.html").read_text(encoding="utf-8")
    assert printed.count("Deleted") == page.count(">deleted<") == 1
    assert "<b>Knead" not in page
    assert json.loads(sts_cli("explain", "--model", "basic", *pair, "--json").out)["passages"]


def test_the_limit_is_the_models_own(workspace, sts_cli):
    long = "word " * 3_000
    (workspace / "pairs.tsv").write_text(f"first\tsecond\n{long}\tA word here.\n")
    for arguments in ([long, "A word."], ["--input", "pairs.tsv"]):
        sts_cli("score", "--model", "basic", *arguments)
        assert "10,000" in sts_cli("score", "--model", "basic@1", *arguments, expect=2).err
    with pytest.raises(DataError, match="200,000"):
        sts.similarity("a" * 200_001, "b", "basic")


@pytest.mark.parametrize("groups", ["[weighted_overlap]", "[weighted_overlap,tfidf]"])
def test_a_run_scores_long_pairs_as_its_saved_model_does(groups, tmp_path):
    pairs = [(text(OWN[:9]), text(OTHER[:count], OWN[count:9])) for count in range(10)]
    pairs += [(OWN[0], OTHER[0]), (OWN[1], OWN[1].upper())]
    gold = np.append(np.linspace(5, 0, 10), [0, 5])
    data = (PairSet("own", "own", tuple(pairs), gold, np.arange(12)),)
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    settings = ["features.passage_length=32", "learner=linear"]
    if "tfidf" in groups:
        settings.append(f"group.tfidf.corpus='{corpus}'")
    spec = load_spec([f"features.groups={groups}", *settings])
    record = run(replace(spec, train=data, test=data, evaluate="both", folds=2, workers=1))
    record.models[POOLED].save(tmp_path / "model")
    model = sts.load(tmp_path / "model")
    assert model.features.passage_length == 32
    assert model.predict(pairs) == pytest.approx(record.predictions["prediction"].to_numpy())
    assert np.corrcoef(record.out_of_fold["prediction"], gold)[0, 1] > 0.8


def test_a_passage_must_hold_some_words():
    with pytest.raises(ConfigError, match="passage_length"):
        load_spec(["features.passage_length=2"])

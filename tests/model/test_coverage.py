"""Coverage asks how much of a reference an answer states, whatever else the answer says."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import sts
from sts.text.differences import contradictions
from sts.text.sentence import Sentence

FIRST, SECOND = "Warm air is lighter than cold air.", "Clouds form when the vapour condenses."
REFERENCE = f"{FIRST} {SECOND}"
ASIDE = "My uncle once flew a balloon over Kent."
MODELS = ["basic", "basic@1", "instant", pytest.param("fast", marks=pytest.mark.real)]


@pytest.mark.parametrize("name", MODELS)
def test_extra_sentences_cost_nothing_and_missing_or_denied_ones_do(name):
    denied = f"{FIRST.replace('is', 'is not')} {SECOND}"
    answers = [f"{ASIDE} {SECOND} {FIRST}", denied, FIRST, ASIDE, ""]
    more, denial, half, unrelated, empty = sts.coverage(answers, REFERENCE, name)
    assert more == pytest.approx(1)
    assert denial < 0.8
    assert 0.4 < half < 0.7
    assert unrelated < 0.25
    assert empty == pytest.approx(0)
    assert sts.coverage(REFERENCE, FIRST, name) == pytest.approx(1)
    assert sts.coverage(denied, REFERENCE, name) == pytest.approx(denial)


def test_a_long_answer_is_searched_to_its_end():
    padding = " ".join(f"Visitor {number} bought a ticket." for number in range(300))
    assert sts.coverage(f"{padding} {REFERENCE}", REFERENCE, "basic") == pytest.approx(1)


def test_missing_and_empty_texts():
    found = sts.load("basic").coverage([(None, FIRST), (FIRST, ""), ("", ""), ("?!", "?!")])
    assert found.tolist() == pytest.approx([np.nan, 1, 1, 1], nan_ok=True)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The door is not open.", "The door is open.", ["not"]),
        ("The door is closed.", "The door is open.", ["closed / open"]),
        ("The door is not closed.", "The door is open.", []),
        ("Water boils at 90 degrees.", "Water boils at 100 degrees.", ["90 / 100"]),
        ("Water boils.", "Water boils at 100 degrees.", []),
        ("I do not know.", "The door is open.", []),
    ],
)
def test_contradictions(first, second, expected):
    assert contradictions(Sentence(first), Sentence(second)) == expected


def test_explain_lists_what_is_missing(workspace, sts_cli):
    texts = "Warm air is not lighter than cold air. Clouds form.", REFERENCE
    found = sts.load("basic").explain(*texts, coverage=True)
    assert found.coverage == pytest.approx(sts.coverage(*texts, "basic"))
    assert [each.missing for each in found.claims] == [[], ["vapour condenses"]]
    assert [each.contradictions for each in found.claims] == [["not"], []]
    printed = sts_cli("explain", "--model", "basic", "--coverage", *texts, "--html", "why.html").out
    assert "vapour condenses" in printed.partition("Coverage")[2]
    assert "Coverage" in (workspace / "why.html").read_text(encoding="utf-8")
    assert "Coverage" not in sts_cli("explain", "--model", "basic", *texts).out


def test_the_command_adds_a_column(workspace, sts_cli):
    rows = pd.DataFrame({"answer": [FIRST, f"{REFERENCE} {ASIDE}"], "key": REFERENCE})
    rows.to_csv(workspace / "answers.csv", index=False)
    command = "score", "--model", "basic", "--coverage"
    expected = sts.coverage(rows["answer"], rows["key"], "basic")

    both = sts_cli(*command, "--input", "answers.csv")
    table = pd.read_csv(io.StringIO(both.out))
    assert list(table) == ["answer", "key", "similarity", "coverage"]
    assert table["coverage"].tolist() == pytest.approx(expected, abs=1e-4)
    assert table["similarity"].tolist() == pytest.approx(
        sts.similarity(rows, model="basic"), abs=1e-4
    )
    assert "the references from" in both.err

    references = "--reference", ASIDE.upper()[:20], "--reference", REFERENCE, "--columns", "answer"
    best = json.loads(sts_cli(*command, "--input", "answers.csv", *references, "--json").out)
    assert [row["coverage"] for row in best] == pytest.approx(expected, abs=1e-4)
    assert float(sts_cli(*command, FIRST, REFERENCE).out.split()[1]) == table["coverage"][0]

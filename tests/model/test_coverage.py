"""Coverage asks how much of a reference an answer states, whatever else the answer says."""

import io
import json
from itertools import permutations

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


# A reference, its right answers and its wrong ones. They are model-labelled.
SHORT_ANSWERS = [
    (
        "Yes",
        "yep|It is.|Correct|Sure|I would say yes",
        "Nope|It isn't|Not sure|No way|yes or no|I don't know",
    ),
    ("False", "No|That is not true.|F|It is false because ice floats", "It is true.|Not false"),
    ("No, it does not.", "no it doesn't|It does not.", "Yes, it does.|It does."),
    ("Yes, bats are mammals.", "Bats are mammals.", "No, bats are mammals.|No"),
    ("12", "twelve|a dozen|There are 12 in all.|12, not 13", "21|-12|1/12|12 or 13|It is not 12"),
    ("3/4", "0.75|75%|three quarters", "4/3|3"),
    ("1½", "1.5|3/2", "5.5"),
    ("Six legs", "6", "8 legs|8"),
    ("Option C", "c", "Option A"),
    ("5 km", "5000 m|5", "5 miles|6 km"),
    ("The answer is 64.", "64|sixty-four", "The answer is 46."),
    ("The wall fell in 1989.", "In 1989 the wall fell", "The wall fell in 1998."),
    ("4 July 1776", "July 4, 1776", "4 June 1776|5 July 1776"),
    ("Friday", "on friday", "Thursday"),
    ("A", "a|(A)|A is correct", "D|I think B is a good answer|A or B"),
    ("Vitamin D", "vitamin d|D", "Vitamin A"),
    ("Vienna", "vienna|The capital is Vienna.|Vienna, not Graz", "Graz|berlin|Vienna or Graz"),
    ("Austria", "It is Austria", "Australia"),
    ("Jane Austen", "Austen|J. Austen|It was written by Jane Austen.", "Jane Eyre|Emily Bronte"),
    ("South Korea", "south korea", "North Korea"),
    ("United Kingdom", "the UK", "United States"),
    ("Henry VIII", "King Henry VIII", "Henry V"),
    ("The capital of Spain is Madrid.", "Madrid is the capital of Spain", "Rome is its capital"),
    ("red, green and blue", "blue, red and green", "No"),
]


@pytest.mark.parametrize("name", MODELS)
def test_a_short_answer_is_right_or_wrong(name):
    def covered(side):
        pairs = [(answer, row[0]) for row in SHORT_ANSWERS for answer in row[side].split("|")]
        return zip(pairs, sts.load(name).coverage(pairs), strict=True)

    assert [(pair, value) for pair, value in covered(1) if value < 0.75] == []
    assert [(pair, value) for pair, value in covered(2) if value > 0.4] == []


@pytest.mark.parametrize("name", MODELS)
def test_a_heap_of_the_words_covers_less_than_a_paraphrase(name):
    reference = "Bees carry pollen between flowers."
    heaps = [" ".join(each) for each in permutations(["bees", "carry", "pollen", "flowers"])]
    paraphrases = ["Pollen is carried between flowers by bees.", "Bees move pollen among flowers."]
    worst = sts.coverage(paraphrases, reference, name).min()
    assert (
        sts.coverage([*heaps, "between pollen flowers carry bees"], reference, name).max() < worst
    )


def test_explain_names_the_wrong_answer():
    def against(*texts):
        claims = sts.load("basic").explain(*texts, coverage=True).claims
        assert sum(each.share for each in claims) == pytest.approx(1)
        return [each.contradictions for each in claims]

    assert against("Nope", "Yes") == [["Nope / Yes"]]
    assert against("No, it floats.", "Yes, it floats.") == [["No / Yes"], []]
    assert against("It is Graz.", "It is Vienna.") == [["Graz / Vienna"]]
    assert against("No. 10", "No. 11") == [["10 / 11"]]


@pytest.mark.parametrize(
    "text", ["?!", "'s", "no,", ", yes", "a", "é", "中文", "U.S.", "$", "1e99"]
)
def test_any_text_covers_itself(text):
    assert sts.coverage(text, text, "basic") == pytest.approx(1)
    assert 0 <= sts.coverage(text, FIRST, "basic") <= 0.4
    assert 0 <= sts.coverage(FIRST, text, "basic") <= 0.4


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
        ("Water boils at 90 degrees.", "Water boils at 100 degrees.", ["90 degrees / 100 degrees"]),
        ("Water boils.", "Water boils at 100 degrees.", []),
        ("Smaller.", "Larger.", ["smaller / larger"]),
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

import numpy as np
import pytest

import sts
from sts.config import load_spec
from sts.config.stored import stored_spec
from sts.data.loading import load_sets
from sts.features.alignment.symbols import Symbols
from sts.runner import run
from sts.runner.augmentation import rewrite_set
from sts.runner.protocol import POOLED
from sts.sweeps.objective import extract_once
from sts.text.differences import differences
from sts.text.sentence import Sentence

CONFLICTS = [
    ("signs", "Net income: {}", "-$4,000", "$4,000"),
    ("signs", "It was {} outside.", "minus ten", "ten"),
    ("comparisons", "if count {} limit", ">=", ">"),
    ("comparisons", "Guests must be {} 18.", "at least", "under"),
    ("comparisons", "if {}", "width > height", "height > width"),
    ("operators", "total = a {} b", "+", "-"),
    ("units", "Our line gives {}.", "100 Mbps", "100 MBps"),
    ("units", "Heat it to {}.", "200°C", "200 degrees Fahrenheit"),
    ("units", "We meet at {}", "7 am", "7 pm"),
    ("currencies", "The fee is {}.", "CAD 80", "80 euros"),
    ("currencies", "Prices are in {}.", "CHF", "yen"),
    ("numbers", "Use {} of it.", "3/4", "4/3"),
    ("symbols", "A {} engineer", "C#", "C++"),
    ("symbols", "Blood type {}", "O-", "O"),
    ("emoji", "Flying to {}", "🇫🇷", "🇯🇵"),
    ("emoji", "Great service {}", ":)", "😡"),
    ("letters", "We chose plan {}.", "A", "B"),
    ("codes", "Go to gate {}.", "B12", "C12"),
    ("codes", "Ticket {}-42", "JIRA", "JIRO"),
    ("lookalikes", "sodium {}", "nitrate", "nitrite"),
    ("words", "The sign said {}", "ᚠᚢᚦ", "ᛗᛚᛟ"),
]


@pytest.mark.parametrize(("kind", "frame", "one", "other"), CONFLICTS, ids=ascii)
def test_a_conflict_is_found_and_named(kind, frame, one, other):
    pair = frame.format(one), frame.format(other)
    assert Symbols().transform([pair])[0, 0] == 1
    assert differences(*map(Sentence, pair))[kind] == ([one], [other])


@pytest.mark.parametrize(
    "pair",
    [
        ("Read pages 3-5.", "Read pages 3 to 5."),
        ("The 2001-2002 season", "The 2001 / 2002 season"),
        ("It rose 5 to 10 percent.", "It rose 5% to 10%."),
        ("At least 30 died.", "More than 30 died."),
        ("It costs $8.", "It costs 8 USD."),
        ("Wait 5m.", "Wait 5 minutes."),
        ("She got an A+.", "She got a top grade."),
        ("We use C/C++.", "We use C++."),
        ("See you 😀", "See you 😃"),
        ("Thanks 😊", "Thanks"),
        ("<b>Hello</b> -> world", "Hello, world"),
    ],
    ids=ascii,
)
def test_agreement_is_no_conflict(pair):
    assert not Symbols().transform([pair])[0, :2].any()


def test_unreadable_tokens_count_as_far_as_they_differ():
    pairs = [("🐶", "🚀"), ("x", "y"), ("кот спит", "кот ест"), ("a cat", "кот"), ("a b", "c d")]
    assert Symbols().transform(pairs)[:, 2:].tolist() == [[1, 1], [1, 1], [1, 0.5], [0, 0], [0, 0]]


def test_spellings_are_named_and_equal_amounts_are_not():
    found = differences(Sentence("Half of the grey cars"), Sentence("50% of the gray cars"))
    assert found == {"spellings": (["grey"], ["gray"])}


def test_a_unit_is_not_also_a_name():
    found = differences(Sentence("It holds 2 TB."), Sentence("It holds 2 GB."))
    assert found == {"units": (["2 TB"], ["2 GB"])}


def test_pairs_with_marks_come_only_on_request_and_leave_the_others_alone():
    (news,) = load_sets(["sample-train/news"])
    plain, more = rewrite_set(news, 0.1), rewrite_set(news, 0.1, 1.0)
    assert more[: len(plain)] == plain
    assert len(more) - len(plain) > 0.9 * len(news)
    assert all(0 <= each.score <= 5 for each in more)


def test_a_model_learns_the_marks_and_respells_wherever_it_is_used(tmp_path):
    groups = "features.groups=[weighted_overlap,length,symbols]"
    spec = load_spec([groups, "features.respell=true", "data.augment_symbols=1", "workers=1"])
    record = run(spec)
    record.models[POOLED].save(tmp_path / "model")
    model = sts.load(tmp_path / "model")
    same, opposed = model.predict([("a 0.25 dose", "a 1/4 dose"), ("a 5 mg dose", "a 5 g dose")])
    assert same > 4 > opposed

    pairs = list(zip(record.predictions["text_a"], record.predictions["text_b"], strict=True))
    np.testing.assert_allclose(model.predict(pairs), record.predictions["prediction"])
    rebuilt = stored_spec(record)
    assert (rebuilt.features.respell, rebuilt.augment_symbols) == (True, 1)
    assert extract_once(spec).respell

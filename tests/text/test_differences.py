"""An explanation lists what only one text has, all of it, and nothing that both have."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts
from sts.text.differences import differences
from sts.text.sentence import Sentence

FRAMES = [
    "{name} pays {number} euros to the club.",
    "The parcel for {name} is {no}due within {number} days.",
    "Visitors may {no}park at gate {letter} on {date}.",
    "Dr. {name} did {no}sign form {number}.",
    "The hall was {no}painted in {date} by {name}.",
    'The sign says "{name} was here".',
    "Smoking is {no}forbidden in room {letter}.",
]
NAMES = ["Okafor", "London", "David", "Maria", "Leeds"]
sentences = st.builds(
    lambda frame, **fields: frame.format(**fields),
    st.sampled_from(FRAMES),
    name=st.sampled_from(NAMES),
    number=st.sampled_from(["3", "seven", "40", "100", "102", "1,250"]),
    no=st.sampled_from(["", "not ", "never "]),
    letter=st.sampled_from("ABC"),
    date=st.sampled_from(["Monday", "June", "May", "1998"]),
)
texts = st.lists(sentences, min_size=1, max_size=30)


@st.composite
def edited(draw):
    """Return a text's sentences, and a copy with some of them replaced, removed, added or moved."""
    original = draw(texts)
    copy = list(original)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(copy)))
        copy[at : at + draw(st.integers(0, 1))] = draw(st.lists(sentences, max_size=2))
    return original, draw(st.permutations(copy)) if draw(st.booleans()) else copy


def between(first, second):
    return differences(Sentence(first), Sentence(second))


def has(text, phrase):
    return re.search(rf"(?i)(?<![\w,]){re.escape(phrase)}(?![\w,])", text) is not None


@given(edited())
@settings(deadline=None)
def test_what_is_listed_is_in_one_text_and_not_in_the_other(versions):
    pair = [" ".join(each) for each in versions]
    for sides in between(*pair).values():
        for listed, own, other in zip(sides, pair, pair[::-1], strict=True):
            assert [each for each in listed if not has(own, each) or has(other, each)] == []


@given(
    texts,
    st.integers(0, 30),
    st.sampled_from(["Paris", "Peter", "Norwood", "Achterberg", "NASA"]),
    st.sampled_from(["41", "101", "2.5", "ninety", "77,000"]),
    st.sampled_from(["{} owes {} pounds.", "We sent {} about {} letters.", "Mr. {} is {}."]),
)
@settings(deadline=None)
def test_an_added_name_and_number_are_listed(original, at, name, number, frame):
    longer = [*original[:at], frame.format(name, number), *original[at:]]
    found = between(" ".join(original), " ".join(longer))
    assert name in found["names"][1]
    assert [each.split()[0] for each in found["numbers"][1]] == [number]
    assert not any(first for first, _ in found.values())


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Dogs are prohibited.", "Dogs are not prohibited.", {"negations": ([], ["not"])}),
        ("It is not big.", "It isn't large.", {}),
        (
            "The cup is not red and the pot is blue.",
            "The cup is red and the pot is not blue.",
            {"negations": (["not red"], ["not blue"])},
        ),
        ("We met in june.", "We met in June.", {}),
        ("Monday, and again Monday.", "On Monday.", {}),
        ("Tenants pay.", "Buyers pay.", {}),
        ("He said it was fine.", 'He said it was "fine".', {}),
        ("Wait a week.", "Wait 7 days.", {}),
        ("Wait 12 days.", "Wait 12 days. Pay $12.", {"numbers": ([], ["$12"])}),
        (
            "Order 9007199254740992",
            "Order 9007199254740993",
            {"numbers": (["9007199254740992"], ["9007199254740993"])},
        ),
    ],
)
def test_only_true_differences_are_listed(first, second, expected):
    assert between(first, second) == expected


def test_long_texts_are_compared_whole():
    rules = [f"Locker {number} must be emptied within six days." for number in range(20, 90)]
    changed = [
        *rules[:30],
        *rules[31:],
        "Harwick Mutual keeps the 300 dollar fee until 5 May 2031.",
    ]
    found = sts.load("basic").explain(" ".join(rules), " ".join(changed))
    assert found.passages
    assert found.differences == {
        "numbers": (["50"], ["300 dollar", "5"]),
        "dates": ([], ["2031", "May"]),
        "names": ([], ["Harwick", "Mutual"]),
    }

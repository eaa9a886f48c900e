"""Long texts are compared sentence by sentence, and each change is shown once."""

import random

import pytest

import sts
from sts.features.passages import trigram_vectors
from sts.model.explanation.comparison import compare_sentences
from sts.model.explanation.counterparts import sentences_of

OPENING = "Guests arrive after three. Breakfast is served in the garden."
CLOSING = "Towels are changed daily. The gate is locked at midnight."


def changes(first, second, model="instant@1"):
    """Return what happened to each sentence, with its numbers in both texts."""
    rows = sts.load(model).explain(first, second).sentences
    return [
        (" ".join(row.changes), *(each and each.number for each in (row.first, row.second)))
        for row in rows
        if row.changes
    ]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Dogs are welcome.", "Dogs  are\nwelcome.", []),
        ("It's a 'quiet' inn.", "It’s a ‘quiet’ inn.", []),
        ("Use a key.", "Use the key.", [("changed", 3, 3)]),
        ("Dogs are welcome. Parking costs extra.", "Parking costs extra.", [("deleted", 3, None)]),
        ("Dogs are welcome.", "Parking costs extra.", [("deleted", 3, None), ("added", None, 3)]),
        ("Dogs are welcome. Dogs are welcome.", "Dogs are welcome.", [("deleted", 4, None)]),
        (
            "Dogs are welcome, but large ones sleep outside.",
            "Dogs are welcome. Large ones sleep outside.",
            [("changed", 3, 3)],
        ),
        (
            "Children can swim in the pool for free.",
            "Swimming in the pool is free of charge for kids.",
            [("reworded", 3, 3)],
        ),
        (
            "Children can swim in the pool for free.",
            "Swimming in the pool is never free of charge for kids.",
            [("changed", 3, 3)],
        ),
    ],
)
def test_what_became_of_a_sentence(first, second, expected):
    assert changes(f"{OPENING} {first} {CLOSING}", f"{OPENING} {second} {CLOSING}") == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The lessee must pay for all repairs.", "All repairs are paid for by the lessor."),
        ("Rauchen ist verboten.", "Rauchen ist erlaubt."),
        ("Guests may swim.", "Guests may swim when a lifeguard is on duty."),
    ],
)
def test_a_change_of_meaning_is_not_called_a_rewording(first, second):
    rest = f"The lessor greets the lessee. {CLOSING}"
    assert changes(f"{first} {rest}", f"{second} {rest}") == [("changed", 1, 1)]


def test_a_sentence_may_move_and_change():
    first, second = (
        f"A room costs 80 euros. {OPENING} {CLOSING}",
        f"{OPENING} {CLOSING} A room costs",
    )
    assert changes(first, f"{second} 80 euros.") == [("moved", 1, 5)]
    assert changes(first, f"{second} 95 euros.") == [("moved changed", 1, 5)]


@pytest.mark.real
def test_an_encoder_finds_a_moved_sentence_in_other_words():
    first = f"Cars can be left behind the hotel. {OPENING} {CLOSING}"
    second = f"{OPENING} {CLOSING} You may park your vehicle at the back of the hotel."
    assert changes(first, second, "fast@2") == [("moved reworded", 1, 5)]


def test_a_new_clause_only_renumbers_the_others():
    clauses = sentences_of(f"{OPENING} {CLOSING}")
    first, second = (
        "\n".join(f"{number}. {clause}" for number, clause in enumerate(own, 1))
        for own in (clauses, ["Dogs are welcome.", *clauses])
    )
    assert [each[0] for each in changes(first, second)] == ["added", *["renumbered"] * 4]
    assert "numbers differ" not in sts.load("instant@1").explain(first, second).summary


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Pack these:\n- rope\n- two tents\n- a map", 4),
        ("open the valve\nwait a minute\nclose the valve", 3),
        ("The inn stands\non a hill above\nthe old town\nof Porto.", 1),
        ("The inn stands on a hill. It has\n14 rooms, and belongs to\nMarta and her\nsons.", 2),
    ],
)
def test_lines_are_sentences_unless_they_are_wrapped_prose(text, count):
    assert len(sentences_of(text)) == count


def test_one_word_more_in_a_text_without_full_stops_is_one_change():
    words = random.Random(0).choices(f"{OPENING} {CLOSING}".lower().replace(".", "").split(), k=600)
    found = changes(" ".join(words), " ".join([*words[:40], "unfortunately", *words[40:]]))
    assert [each[0] for each in found] == ["changed"]


@pytest.mark.parametrize("count", [20, 200])
def test_the_model_scores_a_few_pairs_for_each_sentence(count):
    first = " ".join(f"Crate {number} holds ripe plums." for number in range(count))
    second = " ".join(f"The ferry sails at dawn on day {number}x." for number in range(count))
    asked = []

    def similarity(pairs):
        asked.extend(pairs)
        return sts.load("instant@1").predict(pairs) / 5

    rows = compare_sentences((first, second), True, trigram_vectors, similarity)
    assert [row.shown.change for row in rows] == ["deleted"] * count + ["added"] * count
    assert count <= len(asked) <= 7 * count

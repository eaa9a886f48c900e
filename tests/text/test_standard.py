import pytest

import sts
from sts.text.standard import is_name, standard_name


@pytest.mark.parametrize(
    ("text", "name", "form"),
    [
        ("Pier XIV North", "Pier 14 North", ""),
        ("pier v", "pier 5", ""),
        ("Twenty-first Street", "21 Street", ""),
        ("3rd Avenue", "3 Avenue", ""),
        ("Brightwater Mills, Inc.", "Brightwater Mills", "inc"),
        ("Brightwater Mills Incorporated", "Brightwater Mills", "inc"),
        ("Roth GmbH & Co. KG", "Roth", "gmbh co kg"),
        ("Lumo S.A.", "Lumo", "sa"),
    ],
)
def test_numerals_become_digits_and_a_legal_form_is_set_apart(text, name, form):
    assert standard_name(text) == (name, form)


@pytest.mark.parametrize(
    "text",
    [
        *("Can I pay by card", "Yesterday I paid", "John V. Smith", "Xi Lan", "12 V battery"),
        *("Parking is limited", "Blood group", "Flour 5 kg", "Limited", "DC Mix"),
    ],
)
def test_what_only_looks_like_one_is_left_alone(text):
    assert standard_name(text) == (text, "")


def test_the_model_reads_a_sentence_as_it_was_written():
    assert is_name("Bank of the North II")
    assert not is_name("No one has come first")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Pier 4 North", ["Pier IV North", "Pier I North", "Pier North", "Dock 4 South"]),
        ("Quiet Orchard III", ["Quiet Orchard three", "Quiet Orchard II", "Loud Garden III"]),
        ("Lumora Corp", ["Lumora Foods Incorporated", "Lumira Corp", "4417 Corp"]),
        ("Lumora Ltd", ["Lumora Limited", "Lumora GmbH", "Lumora"]),
    ],
)
def test_neither_decides_a_match_against_the_name(left, right):
    found = sts.match([left], right[::-1], model="instant", workers=1)
    assert found["right_text"].tolist() == right[:1]

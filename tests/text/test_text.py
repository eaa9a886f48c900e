from random import Random

import pytest

from sts.text import parsing
from sts.text.differences import differences
from sts.text.frozen import rewriting
from sts.text.frozen.details import names, numbers
from sts.text.frozen.normalise import normalise
from sts.text.sentence import Sentence


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("He doesn’t and can't", "he does not and can not"),
        ("John's U.S. trip cost 1,000.50", "john us trip cost 1,000.50"),
        ("Поезд опоздал!", "поезд опоздал"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("我爱你", "我 爱 你"),
        ("?! ", "? !"),
        ("", ""),
    ],
)
def test_words(text, words):
    assert Sentence(text).words == tuple(words.split())


def test_negators_survive_stop_word_removal():
    assert Sentence("It is not safe, and never was.").content_words == ("not", "safe", "never")


def test_normalising_unifies_encodings_and_keeps_case():
    assert normalise("\ufeff Cafe\u0301\u00a0“ﬁne”\x12–\n") == 'Café "fine" -'


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("twenty-five of 3.5 million", [25, 3.5e6]),
        ("two thousand three hundred and five", [2305]),
        ("two and a half hours, half an hour, a week", [2.5, 0.5, 1]),
        ("one two three", [1, 2, 3]),
        ("the 3rd of 1,500, a dozen", [3, 1500, 12]),
        ("twice a day", [2]),
    ],
)
def test_numbers(text, values):
    assert [quantity.value for quantity in numbers(Sentence(text))] == values


def test_a_capital_that_opens_a_sentence_is_no_name():
    found = names(Sentence("Water reached Leeds. Okafor left on Monday."))
    assert [name.text for name in found] == ["Leeds", "Okafor"]


def test_differences_list_what_each_side_alone_has():
    first = Sentence("The UN sent two ships to Chile in 2010.")
    second = Sentence("The United Nations never sent 20 ships to Peru in 2011.")
    found = differences(first, second)
    assert found["numbers"] == (["two"], ["20"])
    assert found["dates"] == (["2010"], ["2011"])
    assert found["names"][0] == ["Chile"]
    assert found["negations"] == ([], ["never"])
    assert differences(first, first) == {}


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("_negate", "It is not here.", "It is here."),
        ("_swap_roles", "A dog chased the cat.", "The cat chased a dog."),
        ("_make_passive", "A man is riding a horse.", "A horse is being ridden by a man."),
        ("_respell_number", "Three birds sing.", "3 birds sing."),
        ("_swap_conjuncts", "A cat and a dog play.", "A dog and a cat play."),
        ("_front_phrase", "A boy sleeps in the car.", "In the car, a boy sleeps."),
        ("_change_number", "No digits here.", None),
    ],
)
def test_rewriting(rule, text, expected):
    assert getattr(rewriting, rule)(text, Random(0)) == expected


@pytest.mark.real
def test_a_long_run_of_symbols_is_parsed_in_pieces():
    tokens = Sentence("!?" * 5_000).tokens
    assert "".join(token.text for token in tokens) == "!?" * 5_000


@pytest.mark.real
def test_the_parser_forgets_its_words_once_it_has_many(monkeypatch):
    text = "Zorblaxes quimble."
    before = parsing.parse_texts([text])
    assert "Zorblaxes" in parsing._pipeline().vocab.strings
    monkeypatch.setattr(parsing, "_MOST_WORDS", 0)
    assert parsing.parse_texts([text]) == before
    assert "Zorblaxes" not in parsing._pipeline().vocab.strings

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts.text.frozen.respelling import respell
from sts.text.frozen.symbols import conflicts
from sts.text.sentence import Sentence
from tests.properties import seeded

SAME = """
    0.25|1/4; three quarters|75%; 1k|1,000; 1½ cups|1.5 cups; 2.5M views|2,500,000 views
    1e6|one million
    a dozen|12; a third|33%; .75|0,75; zero point five|½; half an hour|30 min; 2nd|second
    -12 degrees|minus twelve degrees; 8 below zero|-8; 5 km|5000 m; 100 °C|212°F; 1 GB|1024 MB
    €2m|2 million euros; GBP 15|£15; 50 cents|$0.50; 60 mph|60 miles per hour; US$10m|$10 million
    n > 5|n is greater than 5; age >= 21|age ≥ 21; k < 7|7 > k; C#|C sharp; .NET|dotnet; R&D|R and D
    e-mail|email; getUserName|get_user_name; data base|database; COVID-19|covid19; naïve|naive
    colour|color; centre|center; reorganised|reorganized; tyres|tires; cancelled|canceled
    recieve|receive; pritner|printer; elefant|elephant; teh car|the car; dont|don't; 👍🏽|👍
    I want 🍕|I want pizza
"""
DIFFERENT = """
    1/2|1/3; 0.5%|50%; 007|7; Python 3.10|Python 3.1; 59 minutes|1 hour; 100 degrees|212 degrees
    5 Mb|5 MB; $5|€5; first|one; 1.2.3|1.23; 12|1-2; n > 5|n >= 5; desert|dessert; trail|trial
    four|for; filled|filed; nitrate|nitrite; abduction|adduction; hypertension|hypotension
    alkane|alkene; untied|united; louse|house; periodic|aperiodic; XKQP|XKQR; qzlt|qzlx; B52|B25
    Austria|Australia; resign|re-sign; notable|not able; were|weren't; कल|काल
"""


def cases(table):
    return [
        tuple(each.split("|"))
        for line in table.strip().splitlines()
        for each in line.strip().split("; ")
    ]


@pytest.mark.parametrize("pair", cases(SAME), ids=ascii)
def test_the_same_thing_gets_one_spelling(pair):
    first, second = respell(pair)
    assert first == second


@pytest.mark.parametrize("pair", cases(DIFFERENT), ids=ascii)
def test_different_things_are_left_alone(pair):
    assert respell(pair) == pair


def test_only_what_both_texts_say_changes():
    pair = "The colour of 2 of the tyres", "Two of the harbours have that color."
    assert respell(pair) == ("The color of 2 of the tyres", "2 of the harbours have that color.")


PIECES = "1 2 0 . , / - + # $ € % < > = & ½ ² k m e ° C half a one point million minus colour color"
PIECES += " 👍 \ufe0f İ \\"
texts = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=10).map("".join)


@seeded(1)
@given(texts, texts)
def test_any_texts_give_the_same_in_either_order(first, second):
    pair = respell((first, second))
    assert pair == respell((second, first))[::-1]
    a, b = map(Sentence, pair)
    assert bool(conflicts(a, b)) == bool(conflicts(b, a))


@pytest.mark.parametrize(
    "piece", ["9", "1/2 ", "a", "x<", "C+ ", "one ", "👍", "million ", "ab ", "."]
)
def test_the_longest_texts_take_little_time(piece):
    text = piece * (10_000 // len(piece))
    start = time.process_time()
    conflicts(*map(Sentence, respell((f"{text} > 1 + abab", f"2 < B# 🍕 {text}"))))
    assert time.process_time() - start < 1

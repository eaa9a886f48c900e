"""The pairs here are model-labelled."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sts
from sts.verdict.description import NOTHING
from sts.verdict.judge import Judge
from tests.retrieval.models import measure_model

WORDS_ONLY, ANY_LANGUAGE = Judge(True, False), Judge(False, False)
WITH_NETWORK = Judge(True, True)
TERMS = (
    "The hirer shall return the van with a full tank. Any damage must be reported at once. "
    "Smoking in the van is not allowed. The hirer pays all tolls and fines. Only the named driver "
    "may use the van. The van may not be taken abroad. Keys go in the box by the gate. "
)

# Each has a specific term that only one text has, or has in another place.
CONFLICTS = [
    ("Invoice 40071 is overdue.", "Invoice 40017 is overdue.", "Invoice 40071 / 40017"),
    ("Ticket 9007199254740993 is open", "Ticket 9007199254740992 is open", "9007199254740992"),
    ("Pin the parser to 1.10 for now", "Pin the parser to 1.1 for now", "1.10 / 1.1"),
    ("The rent is due on 1/2 this year", "The rent is due on 2/4 this year", "1/2 / 2/4"),
    ("Fix the build of mail-api-client", "Fix the build of mail-web-client", "mail-api-client / m"),
    ("getUserName returns null", "getUserRole returns null", "getUserName / getUserRole"),
    ("Sort a list in Rust.", "Sort a list in Go.", "Rust / Go"),
    ("Sort a list in C++.", "Sort a list in C.", "C++ / C"),
    ("Book a train from Porto to Braga.", "Book a train from Braga to Porto.", "Porto to Braga /"),
    ("Mia Holt owes Tom Reed money.", "Tom Reed owes Mia Holt money.", "Mia Holt owes Tom Reed"),
    ("Buy three pens and six pads.", "Buy six pens and three pads.", "three pens and six /"),
    ("Unit 4, 7 Mill Road", "Unit 7, 4 Mill Road", "Unit 4, 7 / 7, 4"),
    ("It is -8 outside tonight.", "It is 8 outside tonight.", "-8 / 8"),
    ("The laser gives 5 mW of light.", "The laser gives 5 MW of light.", "5 mW / 5 MW"),
    ("The answer is 2³ in all cases.", "The answer is 23 in all cases.", "2^3"),
    ("Add 1½ cups of flour.", "Add 11/2 cups of flour.", "11/2"),
    ("Take vitamin A every day.", "Take vitamin every day.", f"A / {NOTHING}"),
    ("Compute (a+b)*c for me.", "Compute a+b*c for me.", "(a+b)*c / a+b*c"),
    ("Write to j.doe@example.org today.", "Write to j_doe@example.org today.", "j_doe@example"),
    ("Open the link aB3xQz9 for me", "Open the link Ab3xqZ9 for me", "aB3xQz9 / Ab3xqZ9"),
    ("The water has too much nitrate.", "The water has too much nitrite.", "nitrate / nitrite"),
    ("Send me a refund for it.", "Send me a receipt for it.", "refund / receipt"),
    ("Export the report as json.", "Export the report as bson.", "json / bson"),
    ("That went well 👍", "That went well 👎", "👍 / 👎"),
    (f"{TERMS}The hirer is Ida Lund.", f"{TERMS}The hirer is Ben Cole.", "Ida Lund / Ben Cole"),
]
# Only their ordinary words tell these apart.
OTHER_MEANINGS = [
    ("Find the largest number in the list.", "Find the smallest number in the list."),
    ("Print the even numbers of the list.", "Print the product of the even numbers of the list."),
    ("The dog chased the boy across the yard.", "The boy chased the dog across the yard."),
    ("Send money from my card to my wallet.", "Send money from my wallet to my card."),
    ("The form can be saved.", "The form cannot be saved."),
    ("How do I close my account?", "How do I open my account?"),
    (f"{TERMS}Please send me the bill.", f"{TERMS}Please cancel the booking."),
    (f"{TERMS}Please send me the bill.", TERMS),
]
RETYPED = [
    ("retry failed http requests", "Retry failed HTTP requests."),
    ("Use a no-op logger in tests", "Use a NoOp logger in tests"),
    ("It doesn't start, and I can't tell why", "It does not start and I cannot tell why!"),
    ("What 's wrong ? It is n't on .", "What is wrong? It isn’t on."),
    ("The box weighs 3 kg.", "The box weighs three kilograms."),
    ("It costs $1,200.00 a month.", "It costs 1200 dollars a month."),
    ("Please restart the server", "Restart server"),
    ("How do I sign up?", "How can I sign up?"),
]
REWORDED = [
    ("How do I change my address?", "What is the way to change my address?"),
    ("The page freezes when I scroll down.", "When I scroll down, the page freezes."),
    ("I never recieved the parcel.", "I never received the parcel."),
    ("We met in Bergen in 2019.", "In 2019, we met in Bergen."),
    (f"{TERMS}Where do I extend the hire?", f"{TERMS}Where can I extend the hire?"),
]


def is_same(judge, *pair):
    return bool(judge.same([[pair]])[0])


@pytest.mark.parametrize(("first", "second", "shown"), CONFLICTS)
def test_a_conflict_rules_out_same_without_the_network_and_is_quoted(first, second, shown):
    assert not any(is_same(own, first, second) for own in (WITH_NETWORK, WORDS_ONLY, ANY_LANGUAGE))
    assert shown in WITH_NETWORK.differs([(first, second)])


@pytest.mark.parametrize("pair", [*OTHER_MEANINGS, *REWORDED])
def test_without_a_network_every_word_and_its_place_count(pair):
    assert not is_same(WORDS_ONLY, *pair)
    assert not is_same(ANY_LANGUAGE, *pair)


@pytest.mark.parametrize("pair", RETYPED)
def test_another_way_of_typing_is_settled_without_the_network(pair):
    assert is_same(WORDS_ONLY, *pair)
    assert is_same(WITH_NETWORK, *pair)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Der Zug kommt später.", "der zug kommt später", True),
        ("Der Zug kommt später.", "Der Zug kommt nicht.", False),
        ("Voy a Madrid", "Voy Madrid", False),
        ("我喜欢猫。", "我喜欢猫", True),
        ("我喜欢猫。", "我喜欢狗。", False),
        ("कल बारिश होगी।", "कल बारिश होगी", True),
    ],
)
def test_in_any_language_only_capitals_and_punctuation_may_differ(first, second, expected):
    assert is_same(ANY_LANGUAGE, first, second) == expected


@pytest.mark.real
def test_the_network_tells_another_wording_from_another_meaning():
    pairs = [*REWORDED, *OTHER_MEANINGS]
    found = WITH_NETWORK.same([[pair] for pair in pairs])
    assert [pair for pair, is_same in zip(pairs, found, strict=True) if is_same] == REWORDED
    assert WITH_NETWORK.same([[pair[::-1]] for pair in pairs]).tolist() == found.tolist()


def test_every_column_must_agree_and_the_one_that_does_not_is_named():
    record = [("Kettle, steel", "kettle steel"), ("red", "blue")]
    assert WITH_NETWORK.same([record, record[:1]]).tolist() == [False, True]
    assert WITH_NETWORK.differs(record, ["name", "colour"]) == "colour: red / blue"
    for cell in ("in stock now", "A"):
        assert not WITH_NETWORK.same([[("Kettle", "Kettle"), ("", cell)]])[0]


PIECES = st.sampled_from([*"ab A1 -.,'(+²½猫\u0301\n", "n't", "'s", " the ", " two ", "kg", "Oslo"])
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@given(TEXTS, TEXTS, st.sampled_from([WORDS_ONLY, ANY_LANGUAGE]))
def test_the_order_does_not_matter_and_what_is_not_the_same_has_a_reason(first, second, judge):
    found = is_same(judge, first, second)
    assert found == is_same(judge, second, first)
    assert bool(judge.differs([(first, second)])) != found


def test_a_model_gives_each_pair_its_verdict_and_score():
    pairs = [
        ("Parcel 512 was left at the side door.", "Parcel 512 was left at the side door"),
        ("Parcel 512 was left at the side door.", "Parcel 521 was left at the side door."),
        ("Parcel 512 was left at the side door.", "It rains."),
        ("N/A", "N/A"),
        ("It rains.", None),
    ]
    model = measure_model()
    found = pd.DataFrame(model.verdict(pairs))
    assert found["verdict"][:4].tolist() == ["same", "doubtful", "different", "doubtful"]
    assert found["differs"][[0, 1, 3]].tolist() == ["", "Parcel 512 / 521", "no text to compare"]
    assert found["similarity"].tolist() == pytest.approx(model.predict(pairs), nan_ok=True)
    assert model.verdict(pairs[4:])[0].verdict is None
    assert model.verdict(pairs[1:2], threshold=4.9)[0].verdict == "different"


@pytest.mark.parametrize("name", ["instant", "basic"])
def test_a_model_that_downloads_nothing_judges_without_a_download(name, empty_cache):
    found = sts.load(name).verdict([RETYPED[4], REWORDED[0]], threshold=0)
    assert [each.verdict for each in found] == ["same", "doubtful"]

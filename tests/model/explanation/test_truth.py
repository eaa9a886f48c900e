"""Everything that an explanation says is true of the two texts, whatever was edited."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts

SAME_EXAMPLES = settings(derandomize=True, database=None, deadline=None, max_examples=120)
QUOTE = re.compile(r'"([^"]+?)(?:\.\.\.)?"')
QUOTES = r'((?:"[^"]+"(?:, | and )?)+)(?:\d+ more)?'
NUMBERS = {3: "three", 7: "seven", 12: "twelve", 30: "thirty"}
SMALL_WORDS = {"the", "a", "of", "to", "by", "and", "not", "never", "was", "is"}


@cache
def model():
    return replace(sts.load("instant@1"), checks_language=False)


def in_digits(text):
    digits = {word: str(number) for number, word in NUMBERS.items()}
    return re.sub(r"\w+", lambda word: digits.get(word[0], word[0]), text.casefold())


def has(text, phrase):
    """Tell whether a text has the words of a phrase in a row, in any capitals."""
    words = r"\W+".join(re.findall(r"\w+", phrase))
    pattern = rf"(?<![\w.]){words}(?!\w|\.\d)" if words else re.escape(phrase)
    return bool(re.search(pattern, text, re.IGNORECASE))


def check_clauses(said, first, second):
    """Check each claim about where a quoted phrase stands, without any of the product's code."""
    texts = {"first": first, "second": second}
    others = {"first": second, "second": first}
    for side, quotes in re.findall(rf"only the (\w+) (?:has )?(?:the \w+ )?{QUOTES}", said):
        for phrase in QUOTE.findall(quotes):
            assert has(texts[side], phrase)
            assert not has(others[side], phrase)
    for mine, theirs in re.findall(r'first says "([^"]+)" where the second says "([^"]+)"', said):
        assert mine.removesuffix("...").casefold() in first.casefold()
        assert theirs.removesuffix("...").casefold() in second.casefold()
        assert mine.casefold() != theirs.casefold()
    for mine, theirs in re.findall(r'the \w+ differ: "([^"]+)" and "([^"]+)"[;.]', said):
        assert (has(first, mine), has(second, theirs)) == (True, True)
        assert (has(second, mine), has(first, theirs)) == (False, False)
    for verb, phrase in re.findall(r'second (adds|leaves out) "([^"]+)"', said):
        assert phrase.removesuffix("...") in (second if verb == "adds" else first)
    shared = re.findall(rf"{QUOTES} (?:in common|have swapped|stands in another)", said)
    for word in re.findall(r"\w+", " ".join(QUOTE.findall(" ".join(shared)))):
        assert word in first
        assert in_digits(word)[:3] in in_digits(second)
    words = [Counter(re.findall(r"\w+", in_digits(text))) for text in (first, second)]
    if "no key word in common" in said:
        assert all(word in SMALL_WORDS or word.isdigit() for word in words[0] & words[1])
    if "most of their words" in said:
        assert 2 * (words[0] & words[1]).total() >= min(each.total() for each in words)


PEOPLE = ["the tenant", "the owner", "Marta", "Yusuf", "the night porter", "the clerk"]
VERBS = {"warn": "warned", "thank": "thanked", "phone": "phoned", "visit": "visited"}


@dataclass(frozen=True)
class Fact:
    """Holds what a sentence says, and ways to write it that change nothing."""

    people: tuple[str, str]
    verb: str
    times: int
    city: str
    is_denied: bool
    is_passive: bool
    in_words: bool

    def __str__(self):
        (agent, patient), past = self.people, VERBS[self.verb]
        if self.is_passive:
            clause = f"{patient} was {'not ' * self.is_denied}{past} by {agent}"
        else:
            clause = f"{agent} {f'did not {self.verb}' if self.is_denied else past} {patient}"
        times = NUMBERS[self.times] if self.in_words else self.times
        return f"{clause[0].upper()}{clause[1:]} in {self.city} on {times} occasions."


FIELDS = {
    "people": st.permutations(PEOPLE).map(lambda people: tuple(people[:2])),
    "verb": st.sampled_from(list(VERBS)),
    "times": st.sampled_from(list(NUMBERS)),
    "city": st.sampled_from(["Leeds", "Oslo", "Porto"]),
    **dict.fromkeys(("is_denied", "is_passive", "in_words"), st.booleans()),
}


@SAME_EXAMPLES
@given(st.builds(Fact, **FIELDS), st.fixed_dictionaries({}, optional=FIELDS), st.booleans())
def test_the_reasons_are_the_edits_that_change_the_meaning(fact, edits, swaps):
    other = replace(replace(fact, people=fact.people[::-1]) if swaps else fact, **edits)
    first, second = str(fact), str(other)
    found = model().explain(first, second)
    said = found.summary
    check_clauses(said, first, second)
    assert (found.verdict, found.differs) == model().verdict([(first, second)])[0][:2]
    assert f'the verdict is "{found.verdict}"' in said
    assert ("identical" in said) == (first == second)
    truths = {
        "swapped roles": other.people == fact.people[::-1] and other.verb == fact.verb,
        "the negation": other.is_denied != fact.is_denied,
        "numbers differ": other.times != fact.times,
    }
    assert {claim: claim in said for claim in truths} == truths


WORDS = """
    the a of to by and not never was is tenant owner Marta Leeds paid sent late early rent keys
    3 30 2.5 March <b> & שלום مرحبا café
""".split()  # noqa: SIM905


@st.composite
def edited_words(draw):
    first = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=10))
    second = list(first)
    for _ in range(draw(st.integers(1, 3))):
        at, to = (draw(st.integers(0, len(second) - 1)) for _ in range(2))
        match draw(st.sampled_from(["insert", "delete", "replace", "swap", "move"])):
            case "insert":
                second.insert(at, draw(st.sampled_from(WORDS)))
            case "delete" if len(second) > 1:
                del second[at]
            case "replace":
                second[at] = draw(st.sampled_from(WORDS))
            case "swap":
                second[at], second[to] = second[to], second[at]
            case "move":
                second.insert(to, second.pop(at))
    return " ".join(first), " ".join(second)


@SAME_EXAMPLES
@given(edited_words())
def test_whatever_is_quoted_stands_where_the_summary_says(pair):
    check_clauses(model().explain(*pair).summary, *pair)


RULES = [
    "Members may borrow 6 books at a time.",
    "The reading room closes at dusk in winter.",
    "Children must be accompanied by an adult.",
    "Photocopies cost 10 pence for each page.",
    "The librarian reminds the borrower after a fortnight.",
    "Bicycles belong in the shed behind the building.",
    "Rare maps can be viewed by appointment.",
    "A lost card is replaced within 2 working days.",
    "Telephones should be silent on the upper floor.",
    "Donations of old magazines are welcome.",
]
NEW_RULES = ["Volunteers meet every spring.", "Hot drinks stay in the foyer."]


@st.composite
def edited_rules(draw):
    """Return the rules, an edited copy, and what became of each rule."""
    first = draw(st.permutations(RULES))[: draw(st.integers(3, len(RULES)))]
    fates = {
        rule: draw(st.sampled_from([*["unchanged"] * 3, "changed", "deleted"])) for rule in first
    }
    fates[first[0]] = "unchanged"
    change = st.sampled_from(["Sadly, {}", "{} (see page 4)", "It is not so that {}"])
    second = [
        rule if fate == "unchanged" else f"{draw(change).format(rule[:-1])}."
        for rule, fate in fates.items()
        if fate != "deleted"
    ]
    moves = draw(st.integers(0, 2))
    for _ in range(moves):
        rule = second.pop(draw(st.integers(0, len(second) - 1)))
        second.insert(draw(st.integers(0, len(second))), rule)
    for rule in NEW_RULES[: draw(st.integers(0, 2))]:
        second.insert(draw(st.integers(0, len(second))), rule)
    return first, second, fates, moves


def unmarked(excerpt):
    return "".join("".join(text.split()) for text, is_marked in excerpt.pieces if not is_marked)


@SAME_EXAMPLES
@given(edited_rules(), st.sampled_from([" ", "\n", "\n\n"]))
def test_the_comparison_shows_each_sentence_once_with_what_became_of_it(edited, space):
    first, second, fates, moves = edited
    found = model().explain(" ".join(first), space.join(second))
    rows = found.sentences
    assert [(row.second.number, row.second.text) for row in rows if row.second] == [
        *enumerate(second, 1)
    ]
    assert sorted((row.first.number, row.first.text) for row in rows if row.first) == [
        *enumerate(first, 1)
    ]
    assert {row.first.text: row.change for row in rows if row.first} == fates
    assert {row.second.text for row in rows if row.change == "added"} == {*second} & {*NEW_RULES}
    in_place = [row.first.number for row in rows if row.first and not row.is_moved]
    assert in_place == sorted(in_place)
    assert sum(row.is_moved for row in rows) <= moves
    for row in rows:
        for excerpt in filter(None, (row.first, row.second)):
            assert "".join(text for text, _ in excerpt.pieces) == excerpt.text
        if row.first and row.second:
            assert unmarked(row.first) == unmarked(row.second)
            check_clauses("; ".join(row.details) + ".", row.first.text, row.second.text)
    counts = re.findall(r"(\d+) (?:sentences? (?:is|are) )?(\w+ed)\b", found.summary)
    changes = Counter(change for row in rows for change in row.changes)
    assert {change: int(count) for count, change in counts} == changes
    for number, clause in re.findall(r"[Ii]n sentence (\d+), ([^;]+)", found.summary):
        (row,) = (row for row in rows if row.first and row.first.number == int(number))
        check_clauses(clause, row.first.text, row.second.text)


@pytest.mark.parametrize(
    "said",
    [
        'only the first has "rain"',
        'only the second has the negation "not"',
        'the numbers differ: "3" and "5".',
        'the first says "hail" where the second says "snow"',
        'They have "sleet" in common',
    ],
)
def test_the_check_notices_a_false_clause(said):
    with pytest.raises(AssertionError):
        check_clauses(said, "Rain and sleet for 3 days", "Rain and snow for 4 days")

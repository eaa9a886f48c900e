"""What the page says will happen is what its command does with its download."""

import random
import re

import pytest

from tests.tasks.review.pages import read_rows, write_rows

# The rule does not depend on the browser, and the other files run the command after Firefox too.
pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)

FIELDS = ["name", "street", "town", "phone"]
# Presses buttons of the cards, chosen by the given numbers, and then lists all exact repeats.
CLICK = """
const buttons = (selector) => [...document.querySelectorAll(`:is(${selector}):enabled`)];
for (const share of arguments[0]) {
  const own = buttons(".accept, .reject, .keep, .more, .undecide, #undo");
  own[Math.floor(share * own.length)].click();
}
document.getElementById("view").dispatchEvent(new Event("change"));
buttons(".content .quiet:not(.keep)").forEach((own) => own.click());
"""


def write_table(name, count, chance):
    """Write rows with few texts, so that there are repeats, duplicates, doubts and chains."""

    def text():
        topic = chance.choice(["red green blue cyan pink teal", "oak ash elm yew fir box"]).split()
        start = chance.randrange(3)
        words = " ".join([*topic, "and", "more"][start : start + chance.choice([5, 6, 6])])
        return chance.choice([words, words, f"{words} .", f"{words} !"])

    ids = chance.sample(range(100, 999), count)
    rows = [(f"{name[0]}{id}", text(), chance.choice("xxy"), chance.choice("ab")) for id in ids]
    write_rows(name, ("ref", "text", "shop", "owner"), *rows)


def names(rows, column, has_ids):
    return [row[column] and f"{'id' if has_ids else 'line'} {row[column]}" for row in rows]


def check_dedupe(page, has_ids, *more):
    fates, outcome = page.fates(), page.text("#outcome")
    page.apply("--output", "all.csv", *more)
    rows = read_rows("all.csv")
    own = names(rows, "ref" if has_ids else "line", has_ids)
    originals = dict(zip(own, names(rows, "duplicate_of", has_ids), strict=True))
    said = [each for each in fates if each[0] in originals and each[1] != "Open"]
    assert said
    for name, fate, reason in said:
        assert fate == ("Goes" if originals[name] else "Stays"), name
        assert reason in (None, originals[name] and f"same as {originals[name]}"), name
    kept = len(read_rows(page.text("#command").split()[-1]))
    assert outcome == f"{kept} of {len(rows)} rows kept, {len(rows) - kept} removed."


def check_match(page, has_ids, *more):
    fates, outcome, decided = page.fates(), page.text("#outcome"), page.decided()
    page.apply(*more)
    rows, lefts = read_rows(page.text("#command").split()[-1]), read_rows("left.csv")
    lines = {row["ref"]: f"line {line}" for line, row in enumerate(lefts, start=2)}
    partners = {f"id {ref}" if has_ids else line: set() for ref, line in lines.items()}
    others = names(rows, "match_id" if has_ids else "match_line", has_ids)
    for row, other in zip(rows, others, strict=True):
        partners[f"id {row['ref']}" if has_ids else lines[row["ref"]]] |= {other} - {""}
    assert decided
    for name, fate, reason in fates:
        if fate != "Open":
            assert set(re.findall(r"(?:id|line) \w+", reason)) == partners[name], name
    if not outcome.startswith("About"):
        assert outcome == f"{sum(map(bool, partners.values()))} of {len(lefts)} rows matched."


COMMANDS = [
    "dedupe left.csv",
    "dedupe left.csv --id ref --keep last",
    "dedupe left.csv --remove similar --equal shop",
    "dedupe left.csv --remove similar --chains --id ref",
    "dedupe left.csv --against right.csv",
    "dedupe left.csv --against right.csv --remove similar --id ref",
    "match left.csv right.csv",
    "match left.csv right.csv --top 2 --threshold 4 --id ref",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_any_decisions_have_the_outcome_that_the_page_shows(page, command):
    chance = random.Random(command)
    write_table("left.csv", 24, chance)
    write_table("right.csv", 12, chance)
    check = check_match if command.startswith("match") else check_dedupe
    page.make(*command.split(), "--columns", "text")
    page.run(CLICK, [chance.random() for _ in range(25)])
    check(page, "--id" in command, "--html", "next.html")

    # The next page starts from those decisions, and can take them back.
    outcome, count = page.text("#outcome"), page.text("#download")
    page.run("localStorage.clear()")
    page.open("next.html")
    assert page.text("#download") == count
    assert page.text("#outcome") == outcome or outcome.startswith("About")
    page.run(CLICK, [chance.random() for _ in range(25)])
    check(page, "--id" in command)


def test_a_one_to_one_page_shows_how_the_command_dealt_out_repeats(page):
    chance = random.Random(1)
    write_table("left.csv", 14, chance)
    write_table("right.csv", 12, chance)
    page.make("match", "left.csv", "right.csv", "--one-to-one", "--columns", "text")
    page.run(CLICK, [chance.random() for _ in range(30)])
    page.apply("--html", "next.html")
    page.open("next.html")
    assert not page.text("#outcome").startswith("About")
    check_match(page, has_ids=False)


@pytest.mark.parametrize("command", ["dedupe people.csv", "match people.csv people.csv"])
def test_records_are_asked_about_first_and_the_answers_hold(page, sts_cli, command):
    chance = random.Random(0)
    people = [[f"{chance.getrandbits(32):08x}" for _ in range(4)] for _ in range(30)]
    # Each comes again with none to three of its fields changed.
    again = [
        [*own[: 4 - at % 4], *(f"{at}-{n}" for n in range(at % 4))] for at, own in enumerate(people)
    ]
    write_rows("people.csv", FIELDS, *people, *again)
    sts_cli(*command.split(), "--records", "--columns", ",".join(FIELDS), "--html", "review.html")
    page.open()
    assert page.texts(".tag")[0] == "Question"
    assert page.texts(".label")[:4] == FIELDS
    page.press("arar")
    assert page.text("#outcome").startswith("About")
    page.apply("--output", "all.csv")
    rows, lines = read_rows("all.csv"), read_rows("decisions.csv")
    assert [line["label"] for line in lines] == ["1", "0", "1", "0"]
    if command.startswith("dedupe"):
        kept = {row["line"]: row["duplicate_of"] or row["line"] for row in rows}
        are_linked = [kept[line["line_1"]] == kept[line["line_2"]] for line in lines]
    else:
        linked = {(row["name"], row["street"], row["phone"], row["match_line"]) for row in rows}
        firsts = [line["text_1"].split() for line in lines]
        are_linked = [
            (own[0], own[1], own[3], line["line_2"]) in linked
            for own, line in zip(firsts, lines, strict=True)
        ]
    assert are_linked == [True, False, True, False]

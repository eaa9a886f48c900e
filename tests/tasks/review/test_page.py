"""The review page's cards, keys and memory, in real browsers."""

import json
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from sts.data.tables.reading import read_pairs
from sts.tasks.review import items
from tests.retrieval.texts import unrelated
from tests.tasks.review.pages import read_rows, write_rows

ODD = '=1+1 </script><img src=x onerror="document.title=1"> "quoted",\nand 猫'
TICKETS = [
    ("ref", "text", "owner"),
    ("T1", "The site is down", "Ada"),
    ("T2", "The site is down .", "Ben"),
    ("T3", "The printer on the second floor is out of paper", "Cleo"),
    ("T4", "The printer on the second floor is out of ink", "Dev"),
    *((f"R{n}", "Please call me back", f"Agent {n}") for n in range(12)),
    ("T5", "The site is slow today", "Eva"),
]
DEDUPE = ("dedupe", "tickets.csv", "--columns", "text")


def write_twins(name, count):
    """Write so many texts, each followed by a duplicate with a full stop."""
    write_rows(name, ["text"], *([own] for text in unrelated(count) for own in (text, f"{text} .")))


def kept(page):
    page.apply()
    return [row["ref"] for row in read_rows(page.text("#command").split()[-1])]


def test_cards_show_the_outcome_with_the_doubtful_first_and_repeats_as_one_item(page):
    write_rows("tickets.csv", *TICKETS)
    page.make(*DEDUPE, "--id", "ref")
    assert page.texts(".row > .about .name") == [
        *("id T3", "id T4", "id T1", "id T2", "id R0", "11 exact repeats")
    ]
    fates = ["Stays", "Stays", "Stays", "Goes", "Stays", "All go"]
    assert page.texts(".row > .about .fate") == fates
    assert page.texts("mark") == ["paper", "ink"]
    assert page.texts(".differs") == ["Differs: paper / ink"]
    assert page.texts(".cells bdi")[:4] == ["Cleo", "Dev", "Ada", "Ben"]
    assert page.text("#outcome") == "5 of 17 rows kept, 12 removed."
    # The pair under the threshold is not in this list, so it is not counted.
    assert page.text("#counts") == "In this list: 0 same, 0 different, 3 undecided."
    page.press("a", "k")
    page.click(".repeat .keep", 2)
    assert kept(page) == ["T2", "T3", "R3", "T5"]


def test_rejected_repeats_all_stay_and_are_one_line_without_ids(page):
    write_rows("tickets.csv", *TICKETS)
    page.make(*DEDUPE)
    page.click(".reject", 2)
    assert len(kept(page)) == 16
    assert [row["label"] for row in read_rows("decisions.csv")] == ["0"]


def test_text_stays_text_on_the_page_and_in_a_spreadsheet(page):
    write_rows("<b>.csv", ("id", "text"), ("=A1", ODD), ("-x", f"{ODD} ."))
    page.make("dedupe", "<b>.csv", "--columns", "text", "--id", "id")
    assert page.texts(".text") == [ODD, f"{ODD} ."]
    assert (page.browser.title, page.texts("img, b")) == ("Duplicates in <b>.csv", [])
    page.press("r")
    assert "applied 1 decision" in page.apply().err
    (line,) = read_rows("decisions.csv")
    assert [line[name][:2] for name in ("text_1", "id_1", "id_2")] == ["'=", "'=", "'-"]
    assert read_pairs("decisions.csv").pairs == ((ODD, f"{ODD} ."),)
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_a_long_text_is_folded_around_a_word_that_differs_only_by_its_place(page):
    filler = " ".join(unrelated(20))
    draft = f"Pets are not allowed. {filler} The tenant may\0 sublet. {filler}"
    texts = draft, draft.replace("may", "may not"), "Ann paid Bo", "Bo paid Ann"
    Path("rows.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    page.make("dedupe", "rows.jsonl", "--remove", "similar")
    assert sorted(page.texts("mark")) == ["Ann", "Ann", "Bo", "Bo", "not", "paid", "paid"]
    assert max(map(len, page.texts(".text"))) < 500
    page.press("rr")
    page.run("document.querySelectorAll('.fold').forEach((fold) => fold.click())")
    assert sorted(page.texts(".text")) == sorted(texts)
    assert "applied 2 decisions" in page.apply().err


def test_undo_a_double_click_and_a_held_key_each_do_one_thing(page):
    write_twins("twins.csv", 5)
    page.make("dedupe", "twins.csv")
    page.press("a", "r", "u")
    assert (page.decided(), page.text(".current .name")) == ({"line 3": "Same"}, "line 5")
    ActionChains(page.browser, duration=0).double_click(page.centred(".reject", 1)).perform()
    assert page.decided() == {"line 3": "Same", "line 5": "Different"}
    page.press("a", "u", Keys.UP, "x")
    assert page.decided() == {"line 5": "Different"}
    held = {"key": "a", "repeat": True, "bubbles": True}
    page.run("document.body.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))", held)
    assert page.decided() == {"line 5": "Different"}


# Scrolls and presses R in one go, before the page has heard of the scrolling.
SCROLL_AND_REJECT = """
scrollTo(0, arguments[0]);
document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "r", bubbles: true}));
"""
CURRENT_IS_UNCOVERED = """
const own = document.querySelector(".current"), box = own.getBoundingClientRect();
const shows = (y) => own.contains(document.elementFromPoint(box.left + 20, y));
return shows(box.top + 3) && shows(box.bottom - 3);
"""


def test_a_key_acts_only_on_what_is_in_sight_and_the_place_is_kept(page):
    write_twins("twins.csv", 70)
    page.make("dedupe", "twins.csv")
    page.press("a", Keys.UP)
    page.run(SCROLL_AND_REJECT, 3000)
    assert page.decided() == {"line 3": "Same"}
    assert page.run(CURRENT_IS_UNCOVERED)
    current = page.text(".current .name")
    page.press("r")
    assert page.decided() == {"line 3": "Same", current: "Different"}

    page.click("#next")
    page.press(Keys.DOWN, "a")
    place = page.texts(".current .name, #place")
    page.browser.refresh()
    assert page.texts(".current .name, #place") == place == ["line 107", "51–70 of 70"]
    assert page.run(CURRENT_IS_UNCOVERED)
    page.press("r")
    assert page.decided() == {"line 105": "Same", "line 107": "Different"}


def test_the_view_threshold_and_filter_outlast_a_reload_and_back(page):
    write_rows("tickets.csv", *TICKETS)
    page.make(*DEDUPE)
    page.show("below")
    assert page.texts(".score") == ["3.35", "3.00"]
    page.slide_to(4.7)
    page.press("/", "PRINTER cleo")
    assert page.text("#download") == "Download decisions"

    def state():
        controls = (page.find(own).get_property("value") for own in ("#view", "#filter"))
        threshold = float(page.find("#threshold").get_property("value"))
        return *controls, threshold, page.texts(".pair .name")

    assert state() == ("below", "PRINTER cleo", 4.7, ["line 5"])
    page.browser.refresh()
    assert state() == ("below", "PRINTER cleo", 4.7, ["line 5"])
    page.browser.get("about:blank")
    page.browser.back()
    page.wait_until(lambda: page.texts(".pair"))
    assert state() == ("below", "PRINTER cleo", 4.7, ["line 5"])

    # The pair scores 3.354, which two decimals would put on the wrong side of the threshold.
    page.make(*DEDUPE, "--threshold", 3.352, "--remove", "similar")
    assert "3.354" in page.texts(".score")


def test_a_decision_that_contradicts_others_is_refused(page):
    write_rows("rows.csv", ["text"], ["p q r s t"], ["p q r s x"], ["p q r s y"])
    page.make("dedupe", "rows.csv")
    page.show("near")
    page.press("a", "a", "r")
    assert "line 3 and line 4 would be different, and also the same through line 2" in page.text(
        "#notices"
    )
    assert "applied 2 decisions" in page.apply().err


def test_one_to_one_gives_no_row_two_partners(page):
    write_rows("left.csv", ["text"], ["p q r s"], ["p q r x"])
    write_rows("right.csv", ["text"], ["p q r s"], ["p y z"])
    page.make("match", "left.csv", "right.csv", "--one-to-one", "--characters", 0)
    assert page.fates() == [
        ("line 3", "Matched", "with line 3"),
        ("line 2", "Matched", "with line 2"),
    ]
    page.press("a")
    assert [own[:2] for own in page.fates()] == [("line 3", "Matched"), ("line 2", "Open")]
    page.click(".accept", -1)
    assert "gives line 2 one partner" in page.text("#notices")
    page.apply()
    assert [row["match_line"] for row in read_rows("left-matched.csv")] == ["3", "2"]


def test_labels_on_both_sides_give_a_threshold_and_a_model_that_matches(page, sts_cli):
    left = unrelated(24)
    right = [" ".join(text.split()[: 7 if at < 12 else 3]) for at, text in enumerate(left)]
    for name, texts in (("left.txt", left), ("right.txt", right)):
        Path(name).write_text("\n".join(texts))
    files = ("left.txt", "right.txt")
    page.make("match", *files)
    page.show("above")
    page.press("a" * 12 + "r" * 12)
    page.download()
    best = json.loads(sts_cli("threshold", "decisions.csv", "--json").out)["recommended"]
    assert (best["f1"], best["pairs"]) == (1, 12)
    sts_cli("train", "decisions.csv", "--model", "tokens", "--output", "own", "--no-tracking")
    rows = json.loads(sts_cli("match", *files, "--model", "own", "--threshold", 0.7, "--json").out)
    assert [row["match_line"] for row in rows] == [*range(1, 13), *[None] * 12]


def test_a_full_page_has_whole_clusters_and_counts_the_rest(page, monkeypatch):
    monkeypatch.setattr(items, "MOST_ROWS", 5)
    write_rows("tickets.csv", *TICKETS)
    page.make(*DEDUPE)
    assert page.texts(".pair .name") == ["line 5", "line 3"]
    assert "The model alone decides on 11 more rows." in page.text("header")
    page.press("a", "r")
    assert page.text("#outcome") == "5 of 17 rows kept, 12 removed."
    assert len(kept(page)) == 5


def test_ten_thousand_pairs_are_drawn_a_page_at_a_time(page):
    write_rows("rows.csv", ["text"], *([f"w{n // 2}"] for n in range(20_000)))
    page.make("dedupe", "rows.csv", "--candidates", "tfidf", "--neighbours", 1, "--threshold", 5)
    assert (len(page.texts(".pair")), page.text("#place")) == (50, "1–50 of 10,000")
    page.press("r", "/", "w9999")
    assert page.texts(".pair .name") == ["line 20001"]
    assert page.text("#outcome") == "10,001 of 20,000 rows kept, 9,999 removed."

"""Decisions come back to the review page from files and from the browser, and none is lost."""

import csv
import hashlib
import json
from pathlib import Path

from tests.compatibility.released import FORMAT_2
from tests.tasks.review.pages import read_rows, write_rows

ROWS = [
    ("id", "text"),
    ("007", "Café au lait; large"),
    ("008", "Café au lait; large ."),
    ("009", "=the site is down"),
    ("010", "=the site is down ."),
]
DEDUPE = ("dedupe", "rows.csv", "--columns", "text")
HEADER = "text_1,text_2,label,prediction,line_1,line_2"


def test_a_download_comes_back_after_a_spreadsheet_saved_it(page):
    write_rows("rows.csv", *ROWS)
    page.make(*DEDUPE, "--id", "id")
    page.press("k", "a", "r")
    lines, fates = page.download(), page.fates()
    with Path("saved.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, lines[0], delimiter=";")
        file.write("Checked in March, all labels;;\r\n")
        writer.writeheader()
        for line in lines:
            label, ids = line["label"] == "1", {own: int(line[own]) for own in ("id_1", "id_2")}
            writer.writerow(line | ids | {"label": str(label).upper(), "prediction": "5,0"})
    page.click("#clear")
    assert page.decided() == {}
    assert page.load("saved.csv") == "Loaded 2 decisions from saved.csv. All fit rows on this page."
    assert page.fates() == fates
    assert page.download() == [line | {"prediction": "5.0"} for line in lines]


def test_a_released_file_loads_and_what_does_not_fit_is_carried_on(page):
    released = FORMAT_2 / "decisions" / "dedupe.csv"
    earlier = read_rows(released)
    texts = [line[side].removeprefix("'") for line in earlier[:4] for side in ("text_1", "text_2")]
    write_rows("rows.csv", ["text"], *zip(texts))
    page.make(*DEDUPE, "--threshold", 2.5)
    assert "Rows on this page fit 4 of them. The download keeps the other 20" in page.load(released)
    page.browser.refresh()
    assert "applied 4 decisions" in page.apply("--html", "next.html").err

    def content(lines):
        return sorted([line[name] for name in HEADER.split(",")[:4]] for line in lines)

    assert content(read_rows("decisions.csv")) == content(earlier)
    page.run("localStorage.clear()")
    page.open("next.html")
    assert "your 24 earlier decisions, of which 20 fit no row now" in page.text("header")
    assert content(page.download()) == content(earlier)


def test_a_bad_file_is_refused_with_its_cause(page):
    write_rows("rows.csv", *ROWS)
    page.make(*DEDUPE)
    page.press("r")
    for content, cause in {
        "name,price\nkettle,3": "no CSV file with the columns",
        f"{HEADER}\na,b,1\nc,d,maybe": 'row 2 below the header has the label "maybe"',
        f'{HEADER}\n"a,b,1': "row 1 below the header has a stray quotation mark",
        f"{HEADER}\na,b,1\nb,c,1\nc,a,0": 'and also the same through "b"',
    }.items():
        Path("bad.csv").write_text(content)
        assert cause in page.load("bad.csv")
    assert page.text("#download") == "Download 1 decision"


def test_the_browser_keeps_each_files_decisions_apart_announces_and_clears_them(page):
    for name in ("rows.csv", "other.csv"):
        write_rows(name, *ROWS)
    page.make(*DEDUPE)
    page.press("r")
    page.make("dedupe", "other.csv", "--columns", "text")
    assert (page.decided(), page.text("#notices")) == ({}, "")
    write_rows("rows.csv", ROWS[0], ("001", "a new row"), *ROWS[1:])
    page.make(*DEDUPE)
    assert page.decided() == {"line 4": "Different"}
    assert "This browser kept 1 decision" in page.text("#notices")
    page.press_button("Clear them")
    page.browser.refresh()
    assert (page.decided(), page.text("#notices")) == ({}, "")


def test_a_file_that_was_edited_overrules_what_the_browser_kept(page):
    write_rows("rows.csv", *ROWS)
    page.make(*DEDUPE)
    page.press("r")
    (line,) = page.download()
    write_rows("decisions.csv", line, (line | {"label": "1"}).values())
    page.make(*DEDUPE, "--decisions", "decisions.csv")
    assert page.decided() == {"line 3": "Same"}
    page.click(".undecide")
    page.browser.refresh()
    assert page.decided() == {}


def test_what_the_released_page_stored_is_offered_and_can_be_deleted(page):
    write_rows("rows.csv", *ROWS)
    page.make(*DEDUPE)
    digest = hashlib.blake2b(json.dumps([ROWS[1][1], ROWS[2][1]]).encode(), digest_size=16)
    stored = {f"sts-review-1:{digest.hexdigest()[:18]}": "0", "sts-review-1:another": "1"}
    page.run("Object.assign(localStorage, arguments[0])", stored)
    page.browser.refresh()
    assert page.decided() == {}
    assert "holds 1 decision on these texts" in page.text("#notices")
    page.press_button("Use them")
    assert page.decided() == {"line 3": "Different"}
    page.press("u")
    page.browser.refresh()
    page.press_button("Delete them")
    left = page.run("return Object.keys(localStorage)")
    assert [key for key in left if key in stored] == ["sts-review-1:another"]

"""The review page, in a real browser."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sts.data.pairs import SEMEVAL_SCALE
from sts.data.tables.reading import read_pairs
from sts.tasks.review import pairs as review
from sts.tasks.review.page import ReviewPair, review_page
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

ODD = '=1+1 </script><img src=x onerror="document.title=1"> "quoted",\nand 猫'
PAIRS = [
    ReviewPair("The printer is out of paper.", "the printer is out of ink.", 2, 3, 4.8),
    ReviewPair(ODD, "-5 is what it gives", 4, 5, 4.2),
    ReviewPair("It rains.", "It pours.", 6, 7, 3.1),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Without one on the path, it is the one that `playwright install chromium` fetches.
        found = shutil.which("chromium")
        if not (found or Path(playwright.chromium.executable_path).exists() or "CI" in os.environ):
            pytest.skip("needs Chromium: `playwright install chromium` fetches it")
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.url.endswith("review.html") or faults.append(request.url)
    )

    def opened(pairs=None):
        if pairs is not None:
            html = review_page("<b>Pairs</b>", pairs, len(pairs), SEMEVAL_SCALE, 4.0)
            Path("review.html").write_text(html, encoding="utf-8")
        page.goto(Path("review.html").resolve().as_uri())
        return page

    yield opened
    page.close()
    assert not faults


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download decisions").click()
    download.value.save_as("decisions.csv")
    return "decisions.csv"


def test_differing_words_are_marked_and_text_stays_text(show):
    page = show(PAIRS)
    expect(page.locator(".pair").first.locator("mark")).to_have_text(["paper", "ink"])
    assert page.locator(".text").nth(2).text_content() == ODD
    assert (page.title(), page.locator("img, b").count()) == ("<b>Pairs</b>", 0)


def test_the_slider_and_the_filter_choose_the_pairs(show):
    page = show(PAIRS)
    expect(page.locator("#counts")).to_contain_text("2 of 3 pairs reach")
    page.get_by_role("slider").fill("3")
    expect(page.locator("#counts")).to_contain_text("3 of 3 pairs reach")
    page.keyboard.press("/")
    page.keyboard.type("POURS rain")
    expect(page.locator(".score")).to_have_text(["3.10"])
    expect(page.locator("#counts")).to_contain_text("0 accepted, 0 rejected")


def test_decisions_by_key_and_mouse_survive_a_reload_and_download(show):
    page = show(PAIRS)
    for key in ("r", "r", "ArrowUp", "u"):
        page.keyboard.press(key)
    expect(page.locator("#counts")).to_contain_text("0 accepted, 1 rejected, 2 undecided")
    page.get_by_role("button", name="Accept").first.click()
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Accept", "Reject"])
    pairs = read_pairs(downloaded(page))
    assert (list(pairs.pairs), pairs.gold.tolist()) == ([pair[:2] for pair in PAIRS[:2]], [1, 0])
    with Path("decisions.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [text[:2] for text in list(csv.reader(file))[2][:2]] == ["'=", "'-"]


def test_ten_thousand_pairs_are_drawn_a_page_at_a_time(show):
    page = show(
        [ReviewPair(f"text {n}", f"other {n}", n, n, 5 - n / 10_000) for n in range(10_000)]
    )
    expect(page.locator(".pair")).to_have_count(50)
    page.get_by_role("button", name="Next").click()
    page.keyboard.press("ArrowUp")
    expect(page.locator(".current .text").first).to_have_text("text 49")
    page.get_by_role("searchbox").fill("9999")
    expect(page.locator(".pair")).to_have_count(1)


def test_reviewed_matches_give_a_threshold_and_a_model_that_matches(show, sts_cli):
    measure_model().save("tokens")
    left = unrelated(40)
    right = [" ".join(text.split()[: 7 if at < 20 else 3]) for at, text in enumerate(left)]
    for name, texts in (("left.txt", left), ("right.txt", right)):
        Path(name).write_text("\n".join(texts))
    files = ("left.txt", "right.txt")
    sts_cli("match", *files, "--model", "tokens", "--html", "review.html")
    page = show()
    page.keyboard.type("a" * 20 + "r" * 20)
    best = json.loads(sts_cli("threshold", downloaded(page), "--json").out)["recommended"]
    assert (best["f1"], best["pairs"]) == (1, 20)
    sts_cli("train", "decisions.csv", "--model", "tokens", "--output", "own", "--no-tracking")
    rows = json.loads(sts_cli("match", *files, "--model", "own", "--threshold", 0.7, "--json").out)
    assert [row["match_line"] for row in rows] == [*range(1, 21), *[None] * 20]


def test_of_too_many_duplicates_the_page_has_those_closest_to_the_threshold(
    show, sts_cli, monkeypatch
):
    monkeypatch.setattr(review, "MOST_PAIRS_ON_A_PAGE", 2)
    measure_model().save("tokens")
    Path("rows.txt").write_text("p q\np q\na b c d\na b c x\nk l m\nk l m n\n")
    sts_cli("dedupe", "rows.txt", "--model", "tokens", "--html", "review.html")
    page = show()
    page.get_by_role("combobox").select_option("near")
    expect(page.locator(".score")).to_have_text(["3.75", "4.33"])
    expect(page.get_by_role("main")).to_contain_text("2 pairs closest to the threshold, of 3")

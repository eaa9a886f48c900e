"""The page of an explanation, as a browser shows it."""

import sts
from tests.browsers import browser, downloads  # noqa: F401
from tests.model.explanation.test_comparison import CLOSING, OPENING


def test_the_page_folds_what_is_unchanged_and_fits_a_narrow_window(browser, tmp_path):  # noqa: F811
    first = f"{OPENING} Ring <b>twice</b>. {CLOSING} החדר עולה 80 שקלים."
    second = f"{OPENING} Ring <b>once</b>. {CLOSING} החדר עולה 95 שקלים. {'x' * 300}"
    page = tmp_path / "why.html"
    page.write_text(sts.load("instant@1").explain(first, second).as_html(), encoding="utf-8")
    browser.set_window_size(500, 800)
    browser.get(page.as_uri())
    body = browser.find_element("tag name", "body")
    assert "Ring <b>twice</b>." in body.text
    assert "Breakfast" not in body.text
    marks = [each.text for each in browser.find_elements("css selector", ".changed mark")]
    assert marks == ["twice", "once", "80", "95"]
    browser.find_element("tag name", "summary").click()
    assert body.text.count("Breakfast") == 2
    root = "document.documentElement"
    assert browser.execute_script(f"return {root}.scrollWidth <= {root}.clientWidth")

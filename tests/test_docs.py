"""The manual's examples run, and its links and tables are whole."""

import re

import pytest

from tests.guides import ROOT, run_guide

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def headings(page):
    titles = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_figures_are_filled_in(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in headings(target), f"{path}#{anchor}"
    assert not re.search(r"<!-- figures: .* -->\s*<!-- end", text)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if str(page.relative_to(ROOT)) not in readme] == []


@pytest.mark.real
def test_the_readmes_first_commands_run(tmp_path):
    (printed,) = run_guide("README.md", tmp_path, skip=("make ", "--input", "sts run"))
    assert float(printed.split()[0]) > 4
    assert "numbers" in printed

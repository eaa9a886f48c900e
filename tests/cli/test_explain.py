import json

import pytest

EXPLAIN = ("explain", "--model", "basic", "Ann paid 3 euros.", "Ann never paid [red]30 euros.")


def test_the_terminal_json_and_page_agree(sts_cli, tmp_path):
    content = json.loads(sts_cli(*EXPLAIN, "--json", "--html", tmp_path / "why.html").out)
    terms = content["contributions"] | content["adjustments"]
    assert content["baseline"] + sum(terms.values()) == pytest.approx(content["score"])
    assert content["differences"]["numbers"] == [["3 euros"], ["30 euros"]]
    for shown in (sts_cli(*EXPLAIN).out, (tmp_path / "why.html").read_text(encoding="utf-8")):
        assert f"Similarity {content['score']:.2f}" in shown
        assert all(name in shown and f"{value:+.3f}" in shown for name, value in terms.items())
        assert "never" in shown


def test_the_page_replaces_no_other_kind_of_file(sts_cli, tmp_path):
    assert ".html" in sts_cli(*EXPLAIN, "--html", tmp_path / "marks.csv", expect=2).err

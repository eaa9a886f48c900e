import html
import json
import re

import pytest

EXPLAIN = ("explain", "--model", "basic", "Ann paid 3 euros.", "Ann never paid [red]30 euros.")


def test_the_terminal_json_and_page_agree(sts_cli, tmp_path):
    content = json.loads(sts_cli(*EXPLAIN, "--json", "--html", tmp_path / "why.html").out)
    terms = content["contributions"] | content["adjustments"]
    assert content["baseline"] + sum(terms.values()) == pytest.approx(content["score"])
    assert content["differences"]["numbers"] == [["3 euros"], ["30 euros"]]
    for shown in (sts_cli(*EXPLAIN).out, (tmp_path / "why.html").read_text(encoding="utf-8")):
        assert f"Similarity {content['score']:.2f}" in shown
        assert content["summary"] in " ".join(re.sub("</?bdi>", "", html.unescape(shown)).split())
        assert shown.index("the verdict is") < shown.index("A typical pair")
        assert all(label in shown for label in content["labels"].values())
        assert all(name in shown and f"{value:+z.3f}" in shown for name, value in terms.items())
        assert "never" in shown


def test_the_terminal_compares_long_texts_and_obeys_none_of_them(sts_cli):
    kept = "Doors open at noon. Coats stay in the hall."
    texts = f"{kept} Tickets cost 8 euros. Bring a pen.", f"{kept} Tickets cost 9 \x1b[2J euros."
    printed = sts_cli("explain", "--model", "basic", *texts).out
    assert "(2 sentences unchanged)" in printed
    assert "Doors" not in printed
    assert "first    3  Tickets cost [[8]] euros." in printed
    assert "Deleted\n  first    4  Bring a pen." in printed
    assert "\x1b" not in printed


def test_texts_are_read_from_files_on_request(sts_cli, tmp_path):
    texts = ["The café opens at 8.\r\n", "The café opens at 9."]
    paths = [tmp_path / "old.txt", tmp_path / "new.html"]
    for path, text, encoding in zip(paths, texts, ("utf-16", "utf-8-sig"), strict=True):
        path.write_bytes(text.encode(encoding))
    command = ("explain", "--model", "basic")
    assert json.loads(sts_cli(*command, "--files", *paths, "--json").out)["texts"] == texts
    assert "add --files" in sts_cli(*command, *paths).err
    assert "overwrite" in sts_cli(*command, "--files", *paths, "--html", paths[1], expect=2).err
    assert "is no file" in sts_cli(*command, "--files", paths[0], "word " * 99, expect=2).err


def test_the_page_replaces_no_other_kind_of_file(sts_cli, tmp_path):
    assert ".html" in sts_cli(*EXPLAIN, "--html", tmp_path / "marks.csv", expect=2).err

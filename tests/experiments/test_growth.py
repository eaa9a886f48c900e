import sys
from itertools import chain

import pytest

from experiments import usage
from experiments.growth.__main__ import STUDIES
from experiments.growth.text import Text, write_dump
from experiments.pages import DOCS, with_figures
from sts.corpora.readers import read_documents
from sts.text.frozen.words import split_words

# A child fills 100 MB, and stays until the test's sampling has seen that.
FAMILY = """
import os, pathlib, time
if os.fork():
    os.wait()
else:
    filled = b"x" * 100_000_000
    pathlib.Path("filled").touch()
    while not pathlib.Path("seen").exists():
        time.sleep(0.01)
"""


def test_pairs_are_seeded_never_repeat_and_keep_bringing_new_words():
    pairs = list(Text(0).pairs(10_000))
    assert pairs == list(Text(0).pairs(10_000))
    texts = [text for pair in pairs for text in pair[:2]]
    assert len(set(texts)) == 20_000
    words = [
        {*chain.from_iterable(map(str.split, part))} for part in (texts[:-2000], texts[-2000:])
    ]
    assert len(words[1] - words[0]) > 1000


def test_a_dump_reads_back_as_its_articles(tmp_path):
    write_dump(tmp_path / "dump.xml", 3, seed=0)
    documents = read_documents(str(tmp_path / "dump.xml"))
    for document, words in zip(documents, Text(0).articles(3), strict=True):
        assert set(split_words(document)) == set(split_words(" ".join(words)))


@pytest.mark.skipif(sys.platform != "linux", reason="PSS is Linux's")
def test_a_commands_children_are_measured_too(tmp_path, monkeypatch):
    def tree_once_filled(pid):
        if (tmp_path / "asked").exists():
            (tmp_path / "seen").touch()
        elif (tmp_path / "filled").exists():
            (tmp_path / "asked").touch()
        return tree(pid)

    tree = usage._tree
    monkeypatch.setattr(usage, "_tree", tree_once_filled)
    found = usage.measure([sys.executable, "-c", FAMILY], tmp_path)
    assert found.processes == 2
    assert found.peak.rss > found.peak.pss > found.peak.uss >= 100
    with pytest.raises(RuntimeError, match="the reason"):
        usage.measure([sys.executable, "-c", "raise SystemExit('the ' + 'reason')"], tmp_path)


@pytest.mark.parametrize("study", STUDIES)
def test_each_study_has_its_place_in_the_docs(study):
    page = (DOCS / "findings/speed.md").read_text(encoding="utf-8")
    assert "new figures" in with_figures(page, study, "new figures")

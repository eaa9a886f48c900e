import io
import tracemalloc
from itertools import islice
from xml.sax.saxutils import escape

import pytest

from sts.corpora.mediawiki import plain_text, read_dump
from sts.corpora.readers import read_documents
from sts.settings import mirror_dir


def page(title, markup, namespace=0, extra=""):
    revision = f"<revision><text>{escape(markup)}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{extra}{revision}</page>"


def dump(site, *pages):
    head = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
    about = f"<siteinfo><sitename>{site}</sitename></siteinfo>"
    return io.BytesIO(f"{head}{about}{''.join(pages)}</mediawiki>".encode())


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "'''Lava''' is [[rock (geology)|rock]] from a [[volcano]].",
            "Lava is rock from a volcano.",
        ),
        ("{{Infobox|name={{lang|x}}}}Hot<ref name=a>Smith 1990</ref> rock", "Hot rock"),
        ("[[File:a.jpg|thumb|A [[crater]]]]Ash [[Category:Rocks]]", "Ash"),
        ("== Uses<ref>x</ref> ==\n* one<br>two &amp; three<!-- note -->", "Uses one two & three"),
        ("{|\n| cell\n|}\n[http://example.org Label] __NOTOC__", "Label"),
    ],
)
def test_markup_is_stripped(markup, text):
    assert plain_text(markup).split() == text.split()


def test_only_articles_are_read():
    stream = dump(
        "Wikipedia",
        page("Lava", "Molten rock"),
        page("Lavas", "#REDIRECT [[Lava]]", extra='<redirect title="Lava"/>'),
        page("Talk:Lava", "Opinions", namespace=1),
        page("Stub", "{{stub}}"),
    )
    assert list(read_dump(stream)) == ["Lava\nMolten rock"]


def test_a_wiktionary_gives_english_definitions_and_examples():
    entry = (
        "==English==\n===Etymology===\nFrom Latin.\n===Noun===\n{{en-noun}}\n"
        "# {{lb|en|pets}} A small {{l|en|feline}} [[animal]].\n#: {{ux|en|The '''cat''' sat.}}\n"
        "#: {{syn|en|puss}}\n#* 1900, a book\n#*: a quotation\n## A [[lion]].\n"
        "==French==\n# chat\n"
    )
    stream = dump(
        "Wiktionary",
        page("cat", entry),
        page("cats", "==English==\n# {{plural of|en|cat}}."),
        page("Katze", "==German==\n# [[cat]]"),
    )
    assert list(read_dump(stream)) == ["cat\nA small feline animal.\nThe cat sat.\nA lion."]


def test_pages_are_not_kept():
    stream = dump("Wikipedia", *[page("Talk:A", "word " * 2000, namespace=1)] * 500)
    tracemalloc.start()
    assert not list(read_dump(stream))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(stream.getvalue()) / 5


@pytest.mark.real
def test_a_genuine_dump():
    if mirror_dir() is None:
        pytest.skip("the sample dump is only in the mirror")
    path = mirror_dir() / "resources" / "wikipedia" / "enwiki-sample.xml.bz2"
    documents = list(islice(read_documents(str(path)), 3))
    assert documents[0].startswith("Anarchism\nAnarchism is a political philosophy")
    assert not any(mark in text for text in documents for mark in ("{{", "[[", "<ref", "'''"))

"""This module reads the plain text of a MediaWiki XML dump, one page at a time."""

import re
from collections.abc import Iterator
from io import BufferedIOBase
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell.nodes import Heading, Node, Tag, Template, Wikilink
from mwparserfromhell.wikicode import Wikicode

_ARTICLE_NAMESPACE = "0"
_NOT_PROSE = frozenset({"ref", "references", "table", "gallery", "math", "timeline", "score"})
_NOT_A_MENTION = re.compile(r"\s*(?:file|image|media|category)\s*:", re.IGNORECASE)
# Left unbalanced, as they often are, bold and italic marks make the parser give up on a page.
_STYLE_AND_SWITCHES = re.compile(r"'{2,}|__[A-Z]+__")

_ENGLISH_SECTION = re.compile(
    r"^==\s*English\s*==\s*$(.*?)(?=^==[^=]|\Z)", re.MULTILINE | re.DOTALL
)
# `#` starts a definition and `#:` an example; `#*` starts a quotation, which is left out.
_DEFINITION_OR_EXAMPLE = re.compile(r"^#+:*(?![#:*])(.+)$", re.MULTILINE)
# Wiktionary's templates that wrap running text, and the argument that holds it.
_TEXT_ARGUMENT = {
    **dict.fromkeys(["ux", "uxi", "usex", "co", "coi", "l", "link", "m", "mention"], "2"),
    **dict.fromkeys(["w", "gloss", "gl", "n-g", "ng", "ngd", "non-gloss", "taxlink", "vern"], "1"),
}


def read_dump(stream: BufferedIOBase) -> Iterator[str]:
    """Yield each article's title and text, or each Wiktionary entry's English senses."""
    events = ElementTree.iterparse(stream, events=("start", "end"))
    _, root = next(events)
    if _local_name(root) != "mediawiki":
        raise ElementTree.ParseError(f"the root element is <{_local_name(root)}>, not <mediawiki>")
    is_wiktionary = False
    for event, element in events:
        if event != "end":
            continue
        name = _local_name(element)
        if name == "sitename":
            is_wiktionary = "wiktionary" in (element.text or "").lower()
        elif name == "page":
            markup = _article_markup(element)
            text = _english_senses(markup) if is_wiktionary else plain_text(markup)
            if text:
                yield f"{element.findtext('{*}title', '')}\n{text}"
            root.clear()  # Otherwise the tree keeps every page.


def plain_text(markup: str) -> str:
    """Strip wiki markup, with its templates, references, tables, pictures and categories."""
    code = mwparserfromhell.parse(_STYLE_AND_SWITCHES.sub("", markup), skip_style_tags=True)
    return _strip(code).strip()


def _strip(code: Wikicode) -> str:
    return "".join(map(_node_text, code.nodes))


def _node_text(node: Node) -> str:
    if isinstance(node, Template):
        argument = _TEXT_ARGUMENT.get(str(node.name).strip())
        return _strip(node.get(argument).value) if argument and node.has(argument) else ""
    if isinstance(node, Tag):
        if node.self_closing or str(node.tag).strip().lower() in _NOT_PROSE:
            return " "
        return _strip(node.contents)
    if isinstance(node, Heading):
        return _strip(node.title)
    if isinstance(node, Wikilink):
        return "" if _NOT_A_MENTION.match(str(node.title)) else _strip(node.text or node.title)
    return Wikicode([node]).strip_code(collapse=False)


def _local_name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _article_markup(page: ElementTree.Element) -> str:
    """Return the newest revision's markup, or "" for a redirect or a page that is no article."""
    is_article = page.findtext("{*}ns", _ARTICLE_NAMESPACE) == _ARTICLE_NAMESPACE
    revisions = page.findall("{*}revision/{*}text")
    if not is_article or not revisions or page.find("{*}redirect") is not None:
        return ""
    return revisions[-1].text or ""


def _english_senses(markup: str) -> str:
    section = _ENGLISH_SECTION.search(markup)
    lines = _DEFINITION_OR_EXAMPLE.findall(section[1]) if section else []
    # A sense that only points at another form, such as "{{plural of|en|cat}}.", has no words.
    return "\n".join(text for text in map(plain_text, lines) if any(map(str.isalnum, text)))

"""spaCy gives lemmas, tags, dependencies and entities, which can be cached on disk."""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from sts.fetch.lookup import checksum, fetch
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import text_key
from sts.text.frozen.words import STOP_WORDS

_PARSER = "spacy"
_FORMAT_VERSION = 1
# spaCy never forgets a word that it has met, so it is loaded anew when it knows this many.
_MOST_WORDS = 200_000
_LONG_RUN = re.compile(r"\S{60}(?=\S{10})")


class Token(NamedTuple):
    """A token is a word or mark, with what spaCy found out about it.

    Attributes:
        text: The token as it was written.
        lemma: Its dictionary form, in lower case.
        pos: Its universal part of speech, such as `NOUN`.
        tag: Its Penn Treebank tag, such as `NNS`.
        dep: Its relation to its head, such as `nsubj`.
        head: The position of the governing token. Each sentence's root points at itself.
        entity: The kind of named entity that it is part of, such as `PERSON`, or an empty text.
        starts_entity: Whether it is that entity's first token.
    """

    text: str
    lemma: str
    pos: str
    tag: str
    dep: str
    head: int
    entity: str
    starts_entity: bool

    @property
    def is_word(self) -> bool:
        """Tell whether the token has a letter or digit."""
        return any(map(str.isalnum, self.text))

    @property
    def is_content(self) -> bool:
        """Tell whether it is a word, and neither a stop word nor a possessive ending."""
        return self.is_word and self.lemma not in STOP_WORDS and self.tag != "POS"


Parse: TypeAlias = tuple[Token, ...]


def parser_resources() -> dict[str, str]:
    """Return the checksum of the pipeline, on which every parse depends."""
    return {_PARSER: checksum(_PARSER)}


def parse_texts(texts: Iterable[str], keep: bool = False) -> dict[str, Parse]:
    """Return the parse of each distinct normalised text. `keep` adds new ones to the cache."""
    found = _look_up(texts)
    if missing := sorted((text for text, parse in found.items() if not parse), key=len):
        documents = _pipeline().pipe(map(_with_short_runs, missing), batch_size=64)
        fresh = dict(zip(missing, map(_encode, documents), strict=True))
        if len(_pipeline().vocab) > _MOST_WORDS:
            _pipeline.cache_clear()
        if keep:
            _store().put({text_key(text): parse for text, parse in fresh.items()})
        found |= fresh
    return {text: tuple(map(Token._make, json.loads(parse))) for text, parse in found.items()}


def unparsed(texts: Iterable[str]) -> list[str]:
    """Return the distinct texts that the cache does not hold yet."""
    return [text for text, parse in _look_up(texts).items() if not parse]


def _look_up(texts: Iterable[str]) -> dict[str, bytes]:
    """Return the cached JSON of each distinct text's parse, which is empty if there is none."""
    keys = {text: text_key(text) for text in texts}
    stored = _store().get(keys.values())
    return {text: stored.get(key, b"") for text, key in keys.items()}


def _store() -> BlobStore:
    name = f"{checksum(_PARSER)[:16]}-v{_FORMAT_VERSION}.sqlite"
    return BlobStore(cache_dir() / "parses" / name)


@cache
def _pipeline() -> Any:
    folder = fetch(_PARSER)
    import spacy

    return spacy.load(folder)


def _with_short_runs(text: str) -> str:
    """Break long runs without a space, on which spaCy's tokeniser takes quadratic time."""
    return _LONG_RUN.sub(r"\g<0> ", text)


def _encode(document: Any) -> bytes:
    tokens = [
        Token(
            text=token.text,
            lemma=token.lemma_.casefold(),
            pos=token.pos_,
            tag=token.tag_,
            dep=token.dep_,
            head=token.head.i,
            entity=token.ent_type_,
            starts_entity=token.ent_iob_ == "B",
        )
        for token in document
    ]
    return json.dumps(tokens, separators=(",", ":")).encode()

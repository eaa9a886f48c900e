"""This module finds a corpus by name or by path, and reads it as a stream of documents."""

import bz2
import gzip
import io
import json
import logging
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

from sts.errors import ConfigError, DataError, ResourceError
from sts.fetch.lookup import checksum, fetch
from sts.storage.checksums import cached_checksums
from sts.storage.digests import json_sha256

# `wikipedia`, `wordnet` or a path; or a list of these, which are read one after another.
Corpus: TypeAlias = str | Sequence[str]

log = logging.getLogger(__name__)

_BUILT_IN = ("wikipedia", "wordnet")
_TEXT_SUFFIXES = (".txt", ".md", ".rst")
_OPENERS: dict[str, Callable[..., Any]] = {".bz2": bz2.open, ".gz": gzip.open, ".xz": lzma.open}


def corpus_parts(corpus: Corpus) -> tuple[str, ...]:
    """Return the distinct names and paths that a corpus consists of."""
    parts = [corpus] if isinstance(corpus, str) or not isinstance(corpus, Sequence) else corpus
    if not parts or not all(isinstance(part, str) and part for part in parts):
        raise ConfigError(
            f"corpus must be wikipedia, wordnet, a path or a list of these, not {corpus!r}."
        )
    return tuple(dict.fromkeys(parts))


def corpus_checksums(corpus: Corpus) -> dict[str, str]:
    """Return the checksum of each part of a corpus, without fetching anything."""
    return {
        part: checksum(part) if part in _BUILT_IN else _content_checksum(_locate(part))
        for part in corpus_parts(corpus)
    }


def read_documents(corpus: str) -> Iterator[str]:
    """Yield the text of each document of one part of a corpus."""
    if corpus == "wordnet":
        yield from _synsets()
    elif corpus == "wikipedia":
        yield from _read_file(fetch("wikipedia"), "json_lines")
    elif (path := _locate(corpus)).is_dir():
        files, others = _folder_files(path)
        if others:
            log.warning("Skipping %d files in %s that are not .txt, .md or .rst.", others, path)
        for file in files:
            yield "".join(_read_file(file, "lines"))
    else:
        yield from _read_file(path, _file_format(path))


def _locate(corpus: str) -> Path:
    path = Path(corpus).expanduser().absolute()
    if not (path.is_file() or path.is_dir()):
        raise ResourceError(
            f"There is no corpus at {path}. A corpus is wikipedia, wordnet, or the path of a "
            "MediaWiki dump, a JSON Lines file, a text file or a folder of text files."
        )
    return path


def _folder_files(folder: Path) -> tuple[list[Path], int]:
    """Return the text files below a folder, and how many other files there are not hidden."""
    visible = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]
    texts = [file for file in visible if file.suffix.lower() in _TEXT_SUFFIXES]
    return texts, len(visible) - len(texts)


def _content_checksum(path: Path) -> str:
    """Return a checksum of a corpus's bytes and of the format in which they are read."""
    files = _folder_files(path)[0] if path.is_dir() else [path]
    try:
        checksums = cached_checksums(files)
    except OSError as error:
        raise ResourceError(f"Cannot read the corpus {path}: {error}") from error
    layout = "folder" if path.is_dir() else _file_format(path)
    return json_sha256([layout, checksums])


def _file_format(path: Path) -> str:
    """Return the name of the file's format, which is part of the checksum that models store."""
    suffixes = [suffix for suffix in map(str.lower, path.suffixes) if suffix not in _OPENERS]
    suffix = suffixes[-1] if suffixes else ""
    if suffix.startswith(".xml"):  # The parts of a large dump end in `.xml-p1p41242.bz2`.
        return "dump"
    return "json_lines" if suffix in (".jsonl", ".ndjson", ".json") else "lines"


def _read_file(path: Path, file_format: str) -> Iterator[str]:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            if file_format == "dump":
                from sts.corpora.mediawiki import read_dump

                yield from read_dump(stream)
                return
            for number, line in _numbered_lines(stream, path):
                yield line if file_format == "lines" else _json_document(line, path, number)
    except (OSError, EOFError, ParseError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"Cannot read the corpus {path}: {error}.") from error


def _numbered_lines(stream: io.BufferedReader, path: Path) -> Iterator[tuple[int, str]]:
    is_utf16 = stream.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
    encoding = "utf-16" if is_utf16 else "utf-8-sig"
    # Bad bytes become the escapes that a strict encoder refuses, which gives the error its line.
    with io.TextIOWrapper(stream, encoding, "replace" if is_utf16 else "surrogateescape") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise DataError(f"{path}, line {number}: not UTF-8. Save it as UTF-8.") from None
            if not line.isspace():
                yield number, line


def _json_document(line: str, path: Path, number: int) -> str:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {number}: not one JSON object ({error.msg}).") from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise DataError(f'{path}, line {number}: expected an object with a string "text".')
    return f"{record.get('title') or ''}\n{record['text']}"


def _synsets() -> Iterator[str]:
    from sts.lexicons.wordnet.database import load_wordnet

    wordnet = load_wordnet()
    for synset in range(len(wordnet)):
        lemmas = ", ".join(wordnet.lemma_names(synset)).replace("_", " ")
        yield "\n".join([lemmas, wordnet.definition(synset), *wordnet.examples(synset)])

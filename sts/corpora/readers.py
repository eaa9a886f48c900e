"""This module finds a corpus by name or by path, and reads it as a stream of documents."""

import bz2
import gzip
import io
import json
import logging
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

from sts.errors import ConfigError, DataError, ResourceError
from sts.fetch.declarations import RESOURCES
from sts.fetch.lookup import checksum, fetch
from sts.progress import Advance, progress, track
from sts.storage.checksums import cached_checksums
from sts.storage.digests import json_sha256

# `wikipedia`, `wordnet` or a path; or a list of these, which are read one after another.
Corpus: TypeAlias = str | Sequence[str]

log = logging.getLogger(__name__)

_BUILT_IN = ("wikipedia", "wordnet")
_MEGABYTE = 1_000_000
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


def describe_corpus(corpus: Corpus) -> str:
    """Return the name and size of each part of a corpus, without fetching anything."""
    sizes = {
        part: RESOURCES[part].megabytes if part in _BUILT_IN else _megabytes(*_files(_locate(part)))
        for part in corpus_parts(corpus)
    }
    return " and ".join(f"{part} ({size:,} MB)" for part, size in sizes.items())


def read_documents(corpus: str) -> Iterator[str]:
    """Yield the text of each document of one part of a corpus, and show the progress."""
    if corpus == "wordnet":
        yield from _synsets()
    elif (path := fetch(corpus) if corpus == "wikipedia" else _locate(corpus)).is_dir():
        files = _files(path)
        if others := len(_visible_files(path)) - len(files):
            log.warning("Skipping %d files in %s that are not .txt, .md or .rst.", others, path)
        for file in track(files, f"Reading the files of {corpus}", len(files)):
            yield "".join(_read_file(file, "lines", lambda _: None))
    else:
        with progress(f"Reading {corpus}, in MB", _megabytes(path)) as advance:
            yield from _read_file(path, _file_format(path), advance)


def _locate(corpus: str) -> Path:
    path = Path(corpus).expanduser().absolute()
    if not (path.is_file() or path.is_dir()):
        raise ResourceError(
            f"There is no corpus at {path}. A corpus is wikipedia, wordnet, or the path of a "
            "MediaWiki dump, a JSON Lines file, a text file or a folder of text files."
        )
    return path


def _files(path: Path) -> list[Path]:
    """Return the files that are read for a corpus at this path."""
    if not path.is_dir():
        return [path]
    return [file for file in _visible_files(path) if file.suffix.lower() in _TEXT_SUFFIXES]


def _visible_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]


def _megabytes(*files: Path) -> int:
    return max(1, sum(file.stat().st_size for file in files) // _MEGABYTE)


def _content_checksum(path: Path) -> str:
    """Return a checksum of a corpus's bytes and of the format in which they are read."""
    try:
        checksums = cached_checksums(_files(path))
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


def _read_file(path: Path, file_format: str, advance: Advance) -> Iterator[str]:
    """Yield the documents of a file, and call `advance` with the megabytes of it that are read."""
    decompress, done = _OPENERS.get(path.suffix.lower(), nullcontext), 0
    try:
        with path.open("rb") as raw, decompress(raw) as stream:
            for document in _documents(stream, file_format, path):
                yield document
                if (read := raw.tell() // _MEGABYTE) > done:
                    advance(read - done)
                    done = read
    except (OSError, EOFError, ParseError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"Cannot read the corpus {path}: {error}.") from error


def _documents(stream: io.BufferedReader, file_format: str, path: Path) -> Iterator[str]:
    if file_format == "dump":
        from sts.corpora.mediawiki import read_dump

        yield from read_dump(stream)
        return
    encoding = json.detect_encoding(stream.peek(4))  # UTF-8, unless it is plainly UTF-16 or -32.
    # Bad bytes become the escapes that a strict encoder refuses, which gives the error its line.
    with io.TextIOWrapper(stream, encoding, "surrogateescape") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise DataError(f"{path}, line {number}: not UTF-8. Save it as UTF-8.") from None
            if not line.isspace():
                yield line if file_format == "lines" else _json_document(line, path, number)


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
    for synset in track(range(len(wordnet)), "Reading the glosses of wordnet", len(wordnet)):
        lemmas = ", ".join(wordnet.lemma_names(synset)).replace("_", " ")
        yield "\n".join([lemmas, wordnet.definition(synset), *wordnet.examples(synset)])

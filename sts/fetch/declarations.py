"""Declares the lexical resources. checksums.json holds the SHA-256 of each of their files."""

import json
from pathlib import Path

from sts.fetch.resource import PinnedFile, Resource, Source, github
from sts.fetch.wikipedia import build_corpus

_CHECKSUMS = json.loads(Path(__file__).with_name("checksums.json").read_bytes())

_NLTK = github("nltk/nltk_data", "5db857e6f7df11eabb5e5665836db9ec8df07e28")
_ROGET = github(
    "GITenberg/Roget-s-Thesaurus-of-English-Words-and-Phrases_10681",
    "e3aec9514bc361403a3bef242ef90b6dc0c9a3d8",
)
_WIKIPEDIA = github("jason-feng/wikiVisual", "1c0fac92f29f17c1603bfffbe864e0dfdff66897") + "/text"
_ARTICLES = "enwiki-20150515-first-articles.jsonl"
_SPACY = "en_core_web_sm-3.8.0"
_SPACY_WHEEL = f"https://github.com/explosion/spacy-models/releases/download/{_SPACY}/{_SPACY}-py3-none-any.whl"


def _nltk_files(kind: str, package: str) -> tuple[PinnedFile, ...]:
    mirror, url = f"resources/nltk/{package}.tar.xz", f"{_NLTK}/packages/{kind}/{package}.zip"
    return tuple(
        PinnedFile(name, sha, Source(mirror, f"{package}/{name}"), Source(url, f"{package}/{name}"))
        for name, sha in _CHECKSUMS[package].items()
    )


_SPACY_FILES = tuple(
    PinnedFile(
        name,
        sha256,
        Source(f"resources/spacy/{_SPACY}.tar.xz", f"{_SPACY}/{name}"),
        Source(_SPACY_WHEEL, f"en_core_web_sm/{_SPACY}/{name}"),
    )
    for name, sha256 in _CHECKSUMS["spacy"].items()
)
_ROGET_FILES = tuple(
    PinnedFile(name, sha256, Source(f"resources/roget/{name}.xz"), Source(f"{_ROGET}/{name}"))
    for name, sha256 in _CHECKSUMS["roget"].items()
)


def _wikipedia_file(name: str, sha256: str) -> PinnedFile:
    mirror = Source(f"resources/wikipedia/{name}.xz")
    return PinnedFile(name, sha256, mirror, Source(f"{_WIKIPEDIA}/{name}"))


_DECLARED = (
    Resource(
        "wordnet",
        "WordNet 3.0",
        "WordNet 3.0 licence",
        _nltk_files("corpora", "wordnet"),
        megabytes=36,
    ),
    Resource(
        "wordnet_ic",
        "synset counts from the BNC, Brown and SemCor",
        "offered freely with WordNet::Similarity; no licence stated",
        _nltk_files("corpora", "wordnet_ic"),
        megabytes=3,
    ),
    Resource(
        "ppdb",
        "word paraphrases from PPDB 1.0",
        "CC BY 3.0",
        _nltk_files("misc", "mwa_ppdb"),
        megabytes=4,
    ),
    Resource("spacy", "spaCy's small English pipeline, 3.8.0", "MIT", _SPACY_FILES, megabytes=15),
    Resource(
        "roget",
        "Roget's Thesaurus of 1911, Project Gutenberg #10681",
        "public domain in the US; its compiler asks that it stay out of commercial products",
        _ROGET_FILES,
        megabytes=4,
    ),
    Resource(
        "wikipedia",
        "the openings of 24,650 English Wikipedia articles of May 2015",
        "CC BY-SA 3.0, by Wikipedia's contributors",
        (_wikipedia_file(_ARTICLES, _CHECKSUMS["wikipedia"]),),
        megabytes=137,
        parts=tuple(
            _wikipedia_file(f"{folder}/wiki_{number:02}", sha256)
            for folder, checksums in _CHECKSUMS["wikipedia_parts"].items()
            for number, sha256 in enumerate(checksums)
        ),
        assemble=build_corpus,
    ),
)

RESOURCES = {resource.name: resource for resource in _DECLARED}

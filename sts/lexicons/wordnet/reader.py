"""Opens WordNet's files with NLTK. Importing NLTK takes seconds, so only compiling does it."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import nltk
from nltk.corpus.reader import WordNetCorpusReader, WordNetICCorpusReader


class WordNetReader(WordNetCorpusReader):
    """Reads the WordNet in a folder, and lists the words that NLTK's morphology finds in it."""

    def __init__(self, folder: Path) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(_on_data_path(folder), omw_reader=None)

    def map_wn(self, version: str = "wordnet") -> None:
        """Do nothing, where NLTK would look for a second, installed WordNet to map synsets to."""

    def all_senses(self, pos: str) -> Iterator[tuple[str, str, int]]:
        """Yield the form, base form and synset offset of each sense of every word of this kind.

        The morphology applies one rule at most. So every form that it accepts is a lemma, a listed
        exception, or a lemma with one rule applied backwards.
        """
        lemmas = list(self.all_lemma_names(pos))
        inflected = [
            lemma.removesuffix(base_ending) + ending
            for ending, base_ending in self.MORPHOLOGICAL_SUBSTITUTIONS[pos]
            for lemma in lemmas
            if lemma.endswith(base_ending)
        ]
        for form in {*lemmas, *self._exception_map[pos], *inflected}:
            for base in self._morphy(form, pos):  # `morphy` gives only the first.
                for offset in self._lemma_pos_offset_map[base][pos]:
                    yield form, base, offset


def read_counts(folder: Path, corpus: str) -> dict[str, dict[int, float]]:
    """Return a corpus's counts by part of speech and synset offset. Offset 0 holds the total."""
    return WordNetICCorpusReader(_on_data_path(folder), r".*\.dat").ic(f"ic-{corpus}.dat")


def _on_data_path(folder: Path) -> str:
    """Add the folder to NLTK's data path, outside which NLTK refuses to read."""
    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))
    return str(folder)

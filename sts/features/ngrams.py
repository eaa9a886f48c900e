"""Sets of character and word n-grams. A text shorter than n is its own single n-gram."""

from collections.abc import Sequence

from sts.features.group import SimilarityGroup
from sts.features.measures.overlap import containment, jaccard, ngrams, set_cosine
from sts.features.options import require_flags, require_integer, require_list, terms
from sts.text.sentence import Sentence

_MAX_SIZE = 50


class CharacterNgrams(SimilarityGroup):
    source = "Barrón-Cedeño et al. 2010"

    def __init__(self, sizes: Sequence[int] = tuple(range(2, 16))) -> None:
        self.sizes = sizes

    def columns(self) -> Sequence[str]:
        return [f"char_{size}gram" for size in _checked("char_ngrams.sizes", self.sizes)]

    def prepare(self) -> None:
        self.columns()

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        # Spaces at both ends, so that the first and last words look like any other.
        one, other = (f" {' '.join(sentence.words)} " for sentence in (first, second))
        cosines = dict.fromkeys(self.sizes, 0.0)
        for size in sorted(cosines):
            cosines[size] = set_cosine(_substrings(one, size), _substrings(other, size))
            if not cosines[size]:
                break  # Nor can any longer n-gram be shared.
        return list(cosines.values())


class WordNgrams(SimilarityGroup):
    source = "Lyon et al. 2001; Broder 1997"

    def __init__(
        self, sizes: Sequence[int] = (1, 2, 3, 4), stem: bool = True, keep_stop_words: bool = False
    ) -> None:
        self.sizes = sizes
        self.stem = stem
        self.keep_stop_words = keep_stop_words

    def columns(self) -> Sequence[str]:
        sizes = _checked("word_ngrams.sizes", self.sizes)
        return [f"word_{size}gram_{name}" for size in sizes for name in ("jaccard", "containment")]

    def prepare(self) -> None:
        self.columns()
        require_flags("word_ngrams", stem=self.stem, keep_stop_words=self.keep_stop_words)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = [terms(sentence, self.stem, self.keep_stop_words) for sentence in (first, second)]
        values: list[float] = []
        for size in self.sizes:
            one, other = (set(ngrams(words, size)) or {words} for words in texts)
            values += (jaccard(one, other), containment(one, other))
        return values


def _substrings(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)} or {text}


def _checked(name: str, sizes: Sequence[int]) -> Sequence[int]:
    require_list(name, sizes)
    for size in sizes:
        require_integer(name, size, 1, _MAX_SIZE)
    return sizes

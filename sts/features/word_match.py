"""The base of groups that score pairs of words and keep each word's best match."""

from collections.abc import Sequence
from typing import ClassVar, TypeAlias

import numpy as np

from sts.features.best_match import best_match
from sts.features.group import SimilarityGroup
from sts.resources.corpora import Corpus, corpus_checksums
from sts.resources.term_index import load_term_index
from sts.support.arrays import Floats
from sts.text.parsing import Token
from sts.text.sentence import Sentence, SentencePair
from sts.text.words import stem

# A lower-cased lemma and its part of speech, such as `("dog", "NOUN")`.
Word: TypeAlias = tuple[str, str]


class WordMatchGroup(SimilarityGroup):
    """Mihalcea's idf-weighted best match of content words, for any measures between words."""

    needs_parse = True
    idf_corpus: Corpus
    most_words: ClassVar[int] = 500
    """Bounds the quadratic work: beyond a text's rarest so many, words match by lemma only."""

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        """For each column of the group, a matrix of scores in [0, 1]. Neither list is empty."""
        raise NotImplementedError

    def resources(self) -> dict[str, str]:
        return corpus_checksums(self.idf_corpus)

    def prepare(self) -> None:
        load_term_index(self.idf_corpus)

    def word_similarities(
        self, first: Sequence[Word], second: Sequence[Word], limit: int | None = None
    ) -> Floats:
        """One matrix for each column, with a row for each word of `first`.

        The same lemma always scores 1. Other scores are computed for the first `limit` words of
        each list, and are 0 beyond.
        """
        if list(second) < list(first):
            # One order for both, or rounding and ties could depend on which text came first.
            return self.word_similarities(second, first, limit).transpose(0, 2, 1)
        scores = np.zeros((len(self.columns()), len(first), len(second)), np.float32)
        if scores.size:
            scores[:, :limit, :limit] = self.compare(first[:limit], second[:limit])
            ids: dict[str, int] = {}
            rows = [ids.setdefault(lemma, len(ids)) for lemma, _ in first]
            scores[:, np.equal.outer(rows, [ids.get(lemma, -1) for lemma, _ in second])] = 1.0
        return scores

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        words = {sentence: _distinct_words(sentence) for pair in pairs for sentence in pair}
        lemmas = list({lemma for listed in words.values() for lemma, _ in listed})
        weights = load_term_index(self.idf_corpus).idf(map(stem, lemmas))
        idf = dict(zip(lemmas, weights.tolist(), strict=True))
        for listed in words.values():
            listed.sort(key=lambda word: (-idf[word[0]], word))

        def score(first: list[Word], second: list[Word]) -> list[float]:
            weights = [np.array([idf[lemma] for lemma, _ in side]) for side in (first, second)]
            matrices = self.word_similarities(first, second, self.most_words)
            return [best_match(matrix, *weights) for matrix in matrices]

        return np.array([score(words[first], words[second]) for first, second in pairs])


def content_tokens(sentence: Sentence) -> Sequence[Token]:
    """Without stop words and punctuation, unless the text has nothing else."""
    tokens = sentence.tokens
    content = [token for token in tokens if token.is_content]
    return content or [token for token in tokens if token.is_word] or tokens


def _distinct_words(sentence: Sentence) -> list[Word]:
    return list({(token.lemma, token.pos) for token in content_tokens(sentence)})

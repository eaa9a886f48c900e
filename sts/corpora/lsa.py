"""Latent semantic analysis takes the truncated SVD of a corpus's tf-idf matrix."""

from pathlib import Path

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.esa import TF_SCALES
from sts.corpora.readers import Corpus
from sts.corpora.spaces import DocumentSpace, count_documents, truncated_svd


class LsaSpace(DocumentSpace):
    """Projects a text's tf-idf vector onto the singular vectors."""

    def _fold_in(self, rows: Ints, counts: Ints) -> Floats:
        return (TF_SCALES["log"](counts) * self.idf[rows]) @ self.vectors[rows]


def load_lsa(corpus: Corpus, max_words: int | None, dimensions: int) -> LsaSpace:
    """Return the LSA space of a corpus, which is built on first use."""
    return _RECIPE.load(corpus, max_words=max_words, dimensions=dimensions)


def _build(folder: Path, corpus: Corpus, max_words: int | None, dimensions: int) -> None:
    from sklearn.preprocessing import normalize

    documents = count_documents(corpus, max_words)
    tf_idf = documents.counts
    tf_idf.data[:] = TF_SCALES["log"](tf_idf.data) * documents.idf[tf_idf.indices]
    documents.save_space(folder, truncated_svd(normalize(tf_idf), dimensions)[0])


_RECIPE = Recipe("lsa", "the LSA space", _build, LsaSpace)

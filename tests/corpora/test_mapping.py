"""Large resources are shared with other processes, and stay out of memory while they are built."""

import os
import sys

import numpy as np
import psutil
import pytest

from sts.corpora import esa as concepts
from sts.corpora import index as term_index
from sts.corpora import tokens as token_stream
from sts.corpora.esa import ConceptWeighting, load_concept_vectors
from sts.corpora.index import load_term_index
from sts.corpora.lsa import load_lsa
from sts.corpora.pmi import load_cooccurrence, load_soc_pmi
from sts.corpora.word_vectors import load_word_vectors
from sts.lexicons.roget import load_roget
from sts.lexicons.wordnet.database import load_wordnet
from sts.lexicons.wordnet.taxonomy import load_information_content, load_taxonomy
from sts.parallel.executor import Processes
from sts.settings import cache_dir
from tests.corpora.small_corpus import topical_documents, write_corpus

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings")

WEIGHTING = ConceptWeighting(None, "log", True, None, True)


def cache_mappings():
    mappings = psutil.Process().memory_maps(grouped=False)
    return [each for each in mappings if each.path.startswith(str(cache_dir().resolve()))]


def arrays_in(value):
    if isinstance(value, np.ndarray | memoryview):
        yield np.asarray(value)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from arrays_in(part)
    elif hasattr(value, "__dict__"):
        yield from arrays_in([*vars(value).values()])


def mapped_shares(loads):
    """The process, and the share of each resource's array bytes that lie in the cache's files."""
    shares = {}
    for load, *arguments in loads:
        arrays = list(arrays_in(load(*arguments)))
        spans = [range(*(int(end, 16) for end in m.addr.split("-"))) for m in cache_mappings()]
        mapped = [a for a in arrays if any(a.ctypes.data in span for span in spans)]
        shares[load.__name__] = sum(a.nbytes for a in mapped) / sum(a.nbytes for a in arrays)
    return os.getpid(), shares


def shares_in_a_worker(*loads):
    for load, *arguments in loads:
        load(*arguments)  # As in extraction, the parent builds.
    ((pid, shares),) = Processes(2).map(mapped_shares, [loads])
    assert pid != os.getpid()
    return shares


def test_a_worker_maps_the_corpus_indexes(tmp_path):
    corpus = write_corpus(tmp_path, topical_documents())
    shares = shares_in_a_worker(
        (load_term_index, corpus),
        (load_concept_vectors, corpus, WEIGHTING),
        (load_cooccurrence, corpus, 2),
        (load_soc_pmi, corpus, 2, 6.5, 3.0),
        (load_word_vectors, corpus, 2, 5),
        (load_lsa, corpus, None, 5),
    )
    assert shares == dict.fromkeys(shares, 1)


@pytest.mark.real
def test_a_worker_maps_wordnet_and_roget():
    shares = shares_in_a_worker(
        (load_wordnet,), (load_taxonomy,), (load_information_content, "semcor"), (load_roget,)
    )
    assert min(shares.values()) > 0.9, shares


def test_indexing_leaves_no_tokens_or_postings_resident(tmp_path, empty_cache, monkeypatch):
    monkeypatch.setattr(token_stream, "_TOKENS_PER_BLOCK", 500)
    monkeypatch.setattr(term_index, "_CELLS_PER_PILE", 500)
    monkeypatch.setattr(concepts, "_CELLS_PER_BLOCK", 500)
    load_concept_vectors(write_corpus(tmp_path, topical_documents()), WEIGHTING)
    resident = {each.path.rpartition("/")[2]: each.rss for each in cache_mappings()}
    assert [resident[name] for name in ("tokens.int32", "documents.npy", "counts.npy")] == [0] * 3
    assert not list(empty_cache.rglob("pile-*"))

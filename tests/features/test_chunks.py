import pytest

from sts.features import chunks
from sts.features.neural.embedding import Embedding
from sts.features.neural.soft_alignment import SoftAlignment


@pytest.mark.parametrize(
    ("model", "workers"),
    [("Xenova/all-MiniLM-L6-v2", 4), ("sentence-transformers/all-mpnet-base-v2", 2)],
)
def test_memory_is_reckoned_for_each_distinct_network(monkeypatch, model, workers):
    monkeypatch.setattr(chunks, "worker_count", lambda _: 8)
    monkeypatch.setattr(chunks, "free_memory", lambda: 6 * 10**9)
    groups = [Embedding(), SoftAlignment(model)]
    assert chunks.choose_executor(groups, 10**6, -1).workers == workers

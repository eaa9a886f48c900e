"""The WordNet benchmark agrees with its peer, and notices when our measures go wrong."""

import pytest

from experiments.bench import wordnet
from experiments.bench.cold import timed_cold, unrepeated_pairs
from experiments.bench.comparison import timed
from sts.features.group import SimilarityGroup
from sts.text.frozen.words import stem
from sts.text.sentence import analyse


@pytest.mark.real
def test_agreement_is_checked(monkeypatch):
    monkeypatch.setattr(wordnet, "IDF_CORPUS", "wordnet")
    monkeypatch.setattr(wordnet, "timed_cold", timed)  # Emptying the caches is slow.
    pairs = analyse(unrepeated_pairs()[::15][-10:], parse=True)
    assert wordnet.measure(pairs).agrees

    compute = SimilarityGroup.compute
    monkeypatch.setattr(SimilarityGroup, "compute", lambda *given: 0.999 * compute(*given))
    assert not wordnet.measure(pairs).agrees


def test_each_round_starts_with_empty_caches():
    stem("walking")
    assert timed_cold(lambda: len(stem.__self__)).result == 0

"""The benchmarks of the measures agree with their peers, and notice when ours go wrong."""

import pytest

from experiments.bench import overlap, wordnet
from experiments.bench.cold import timed_cold, unrepeated_pairs
from experiments.bench.comparison import timed
from sts.features.group import SimilarityGroup
from sts.text.sentence import analyse
from sts.text.words import stem

BENCHMARKS = {
    "rouge": lambda pairs: overlap.rouge(pairs, stemmed=True),
    "meteor": overlap.meteor,
    "wordnet": lambda pairs: wordnet.measure(analyse(pairs[-10:], parse=True)),
}


@pytest.mark.real
@pytest.mark.parametrize("name", BENCHMARKS)
def test_agreement_is_checked(name, monkeypatch):
    monkeypatch.setattr(wordnet, "IDF_CORPUS", "wordnet")
    for module in (overlap, wordnet):
        monkeypatch.setattr(module, "timed_cold", timed)  # Emptying the caches is slow.
    pairs = unrepeated_pairs()[::15]
    assert BENCHMARKS[name](pairs).agrees

    compute = SimilarityGroup.compute
    monkeypatch.setattr(SimilarityGroup, "compute", lambda *given: 0.999 * compute(*given))
    assert not BENCHMARKS[name](pairs).agrees


def test_each_round_starts_with_empty_caches():
    stem("walking")
    assert timed_cold(lambda: len(stem.__self__)).result == 0

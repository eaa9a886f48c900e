import pytest

from sts.analysis.diagnostics.contrast import Share, contrast
from sts.config import load_spec
from sts.data.triples import Triple
from sts.errors import DataError
from sts.runner import run


@pytest.fixture(scope="module")
def token_cosine():
    return run(load_spec(["features=baseline", "workers=1"])).models["pooled"]


def test_only_a_higher_score_for_the_paraphrase_passes(token_cosine):
    triples = [
        Triple("passes", "a b c d", "a b c x", "a x y z"),
        Triple("fails", "a b c d", "a x y z", "a b c x"),
        Triple("ties", "a b c d", "a b c x", "a b c y"),
        Triple("passes", "e f", "f e", "g h"),
    ]
    result = contrast(token_cosine, triples, workers=1)
    assert result.by_kind == {"passes": Share(2, 2), "fails": Share(0, 1), "ties": Share(0, 1)}
    assert result.overall.value == 0.5


def test_word_overlap_is_fooled_by_the_built_in_set(token_cosine):
    result = contrast(token_cosine, workers=1)
    assert result.overall.triples == 250
    assert result.overall.interval.high < 0.5


def test_no_triples_are_refused(token_cosine):
    with pytest.raises(DataError, match="at least one triple"):
        contrast(token_cosine, [])


@pytest.mark.parametrize(
    ("passed", "expected"), [(0, (0, 0.0713)), (41, (0.6920, 0.9023)), (50, (0.9287, 1))]
)
def test_the_interval_is_wilsons(passed, expected):
    assert Share(passed, 50).interval == pytest.approx(expected, abs=1e-4)

import pytest

from sts.config import load_spec
from sts.errors import ConfigError
from sts.features.neural.distilled import Distilled
from sts.features.neural.embedding import Embedding
from sts.runner.leaks import find_leaks
from tests.encoders.models import record_inputs

SENTENCE = "The museum is open on Sundays."
SAME, OTHER = "On Sundays, you can visit the museum.", "The bakery sells rye bread."


@pytest.mark.real
def test_the_student_tells_a_paraphrase_and_costs_no_second_pass(monkeypatch):
    pairs = [(SENTENCE, SAME), (SENTENCE, OTHER)]
    Embedding().transform(pairs)
    seen = record_inputs(monkeypatch)
    same, other = Distilled().transform(pairs)[:, 0]
    assert same > 0.7 > 0.3 > other
    assert not seen


def test_it_refuses_another_encoder():
    with pytest.raises(ConfigError, match="on which its student learned"):
        Distilled(model="sentence-transformers/all-mpnet-base-v2").check_settings()


@pytest.mark.real
@pytest.mark.parametrize("group", ["distilled", "static"])
def test_the_teachers_pairs_count_as_seen_and_no_test_set_holds_them(group):
    def leaks(*test):
        sets = f"data.test=[{','.join(test)}]"
        chosen = [f"features.groups=[{group}]", "data=file", "data.train=[sample-train]", sets]
        return find_leaks(load_spec([*chosen, "evaluate=test"]))

    with pytest.raises(ConfigError, match="was trained on teacher"):
        leaks("sts2012-train")
    assert not leaks(*(f"sts{year}" for year in range(2012, 2018)), "stsb/test")

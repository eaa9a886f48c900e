import numpy as np
import pandas as pd
import pytest

from sts.errors import DataError
from sts.model import matrix
from tests.retrieval.models import measure_model

MODEL = measure_model()
TEXTS = ["a b", "a c", None, "c d e", ""]


@pytest.mark.parametrize("second", [None, TEXTS[::-1][:3]])
def test_each_cell_is_the_score_of_its_pair(monkeypatch, second):
    monkeypatch.setattr(matrix, "_TILE", 2)
    expected = [MODEL.predict([(text, other) for other in second or TEXTS]) for text in TEXTS]
    np.testing.assert_array_equal(MODEL.matrix(TEXTS, second), expected)


def test_a_series_labels_the_result():
    found = MODEL.matrix(pd.Series(["a b", "c"], ["x", "y"]), ["c"])
    pd.testing.assert_frame_equal(found, pd.DataFrame([[0.0], [5.0]], ["x", "y"]))


def test_one_text_is_not_taken_for_its_letters():
    with pytest.raises(DataError, match="not the str"):
        MODEL.matrix("a b", TEXTS)

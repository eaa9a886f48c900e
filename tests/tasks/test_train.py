import numpy as np
import pandas as pd
import pytest

import sts
from sts.errors import DataError
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

MODEL = measure_model()
SHARED = [number % 7 for number in range(42)]
PAIRS = [
    (text, " ".join(text.split()[:count] + other.split()[count:]))
    for text, other, count in zip(unrelated(42), unrelated(42, seed=1), SHARED, strict=True)
]
LABELS = [1 + count for count in SHARED]


def test_every_form_of_the_pairs_gives_the_same_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(PAIRS, columns=["answer", "reference"]).assign(mark=LABELS)
    given = [
        (frame,),
        (frame.to_dict("records"),),
        (frame.to_numpy().tolist(),),
        (PAIRS, np.array(LABELS)),
    ]
    scores = [sts.train(*each, model=MODEL, scale=(1, 7)).predict(PAIRS) for each in given]
    assert scores[0] == pytest.approx(LABELS, abs=0.2)
    assert all(np.array_equal(each, scores[0]) for each in scores)
    assert not list(tmp_path.iterdir())


def test_the_model_is_saved_and_compared_on_request(tmp_path):
    is_same = [count > 3 for count in SHARED]
    model, report = sts.train(
        PAIRS, is_same, model=MODEL, output=tmp_path / "own", return_report=True
    )
    assert sts.load(tmp_path / "own").threshold == model.threshold
    assert report.as_json()["trained"]["accuracy"] == 1


def test_advice_names_the_arguments():
    frame = pd.DataFrame(PAIRS, columns=["a", "b"]).assign(score=LABELS, rating=LABELS)
    with pytest.raises(DataError, match=r"Choose one with label=\.\.\."):
        sts.train(frame, model=MODEL)
    with pytest.raises(DataError, match="each of the 42 pairs, not 41"):
        sts.train(PAIRS, LABELS[1:], model=MODEL)

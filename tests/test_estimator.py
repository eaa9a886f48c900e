"""Groups and learners work in scikit-learn, and a fitted model works without it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_union

from sts.estimator import EstimatorLike
from sts.features import SimilarityGroup
from sts.features.surface.rouge import Rouge
from sts.learners import EnsembleRegressor, LinearRegressor, SupportVectorRegressor
from sts.model import READY_FOLDER

PAIRS = [("the dog runs home", f"the dog {'runs' if n % 2 else 'sat'} {n}") for n in range(12)]
GOLD = np.arange(12) % 2 * 5.0


class Opening(SimilarityGroup):
    def __init__(self, words=1):
        self.words = words

    def columns(self):
        return ["opening"]

    def similarity(self, first, second):
        return [first.words[: self.words] == second.words[: self.words]]


def test_a_grid_search_tunes_a_pipeline_of_a_group_and_a_learner():
    pipeline = Pipeline([("group", Opening()), ("learner", LinearRegressor())])
    grid = {"group__words": [1, 3], "learner__alpha": [1e-3, 100.0]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(PAIRS, GOLD)
    assert search.best_params_ == {"group__words": 3, "learner__alpha": 1e-3}
    assert search.predict(PAIRS) == pytest.approx(GOLD, abs=0.01)
    assert is_regressor(search)


def test_groups_join_in_a_union():
    union = make_union(Opening(), Rouge())
    assert union.fit_transform(PAIRS).shape == (12, len(union.get_feature_names_out()))


def test_a_group_gives_a_data_frame_if_asked():
    pipeline = clone(Pipeline([("group", Opening(3))]).set_output(transform="pandas"))
    assert pipeline.fit_transform(PAIRS).to_dict("list") == {"opening": (GOLD / 5).tolist()}


def test_nested_arguments_are_set_after_their_owner():
    learner = EnsembleRegressor().set_params(svr__C=2.0, svr=SupportVectorRegressor())
    assert clone(learner).get_params()["svr__C"] == 2.0
    assert repr(learner) == "EnsembleRegressor(svr=SupportVectorRegressor(C=2.0))"
    with pytest.raises(ValueError, match="Invalid parameter 'weight'"):
        learner.set_params(weight=1)


def test_both_kinds_of_estimator_are_recognised():
    assert issubclass(BaseEstimator, EstimatorLike)
    assert issubclass(LinearRegressor, EstimatorLike)
    assert not issubclass(dict, EstimatorLike)


def test_a_table_that_is_not_plain_is_still_validated():
    table = np.random.default_rng(0).random((12, 2))
    with pytest.raises(NotFittedError):
        LinearRegressor().predict(table)
    learner = LinearRegressor().fit(table, GOLD)
    for wrong, message in [(table * np.nan, "NaN"), (table[:, :1], "1 f"), (table[:0], "0 sample")]:
        with pytest.raises(ValueError, match=message):
            learner.predict(wrong)
    with pytest.warns(UserWarning, match="feature names"):
        LinearRegressor().fit(pd.DataFrame(table, columns=["a", "b"]), GOLD).predict(table)


def test_every_ready_model_loads_and_predicts_without_scikit_learn():
    program = """
import sys, numpy, sts
for name in sys.argv[1:]:
    model = sts.load(name)
    model.learner.predict(numpy.zeros((1, len(model.features.columns))))
print([name for name in ("sklearn", "pandas", "scipy.stats") if name in sys.modules])
"""
    editions = [folder.name for folder in READY_FOLDER.glob("*@*")]
    command = [sys.executable, "-c", program, *editions]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"

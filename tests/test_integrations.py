import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sts
from tests.model.small_models import small_model, write_marked


@pytest.fixture
def marked(tmp_path):
    return pd.read_csv(write_marked(tmp_path / "marked.csv", count=60))


def texts(frame):
    return frame[["model_answer", "answer"]]


def test_fit_gives_the_model_that_sts_train_gives(marked, tmp_path, sts_cli):
    small_model().save(tmp_path / "start")
    flags = ["--model", tmp_path / "start", "--group", "question", "--seed", 3, "--no-tracking"]
    sts_cli("train", tmp_path / "marked.csv", *flags, "--output", tmp_path / "trained")
    trained = sts.load(tmp_path / "trained")

    estimator = sts.SimilarityRegressor(tmp_path / "start", random_state=3)
    estimator.fit(texts(marked), marked["mark"], groups=marked["question"])
    estimator.model_.save(tmp_path / "fitted")

    assert estimator.model_.scale == (0, 10)
    np.testing.assert_array_equal(estimator.model_.residuals, trained.residuals)
    pickled = pickle.dumps(estimator)
    for each in (estimator, pickle.loads(pickled), sts.load(tmp_path / "fitted")):
        np.testing.assert_array_equal(each.predict(texts(marked)), trained.predict(texts(marked)))
    assert marked["answer"][0].encode() not in pickled
    with pytest.raises(NotFittedError):
        clone(estimator).predict(texts(marked))


def test_cross_validation_takes_a_list_of_pairs(marked):
    pairs = list(texts(marked).itertuples(index=False, name=None))
    estimator = sts.SimilarityRegressor(small_model(), scale=(0, 10))
    assert cross_val_score(estimator, pairs, marked["mark"], cv=2).mean() > 0.1


def test_a_grid_search_sets_the_parameters_within_a_pipeline(marked):
    pipeline = make_pipeline(FunctionTransformer(texts), sts.SimilarityRegressor(small_model()))
    # On the wider scale, equal texts get 100.
    grid = {"similarityregressor__scale": [(0, 100), (0, 10)]}
    marked.loc[::10, "answer"] = marked["model_answer"]
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(marked, marked["mark"])
    assert search.best_estimator_[-1].model_.scale == (0, 10)


def test_yes_and_no_give_a_threshold_and_gaps_are_left_out(marked, caplog):
    labels = (marked["mark"] > 5).astype(float)
    labels[0], marked.loc[1, "answer"] = np.nan, None
    model = sts.SimilarityRegressor(small_model()).fit(texts(marked), labels).model_
    assert model.training["pairs"] == 58
    assert 0 < model.threshold < 1
    assert "Left out 2 pairs" in caplog.text


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda y: [-99, *y[1:]], {}, "scale in doubt"),
        (lambda y: y + 30, {}, "scale in doubt"),
        (lambda y: y, {"scale": (0, 5)}, "scale must be"),
        (lambda y: y * 0, {}, "two different labels"),
        (lambda y: y[1:], {}, "inconsistent numbers"),
        (lambda y: y.where(y.index < 15), {"scale": (0, 10)}, "needs 20 pairs"),
    ],
)
def test_labels_that_will_not_do_are_refused(marked, change, settings, message):
    estimator = sts.SimilarityRegressor(small_model(), **settings)
    with pytest.raises(ValueError, match=message):
        estimator.fit(texts(marked), change(marked["mark"]))


def test_the_evaluators_of_sentence_transformers_take_a_model(marked):
    evaluation = pytest.importorskip("sentence_transformers.cross_encoder.evaluation")
    adapter, pairs = sts.CrossEncoderAdapter(small_model()), texts(marked).to_numpy().tolist()
    scores, gold = small_model().predict(pairs), marked["mark"].to_numpy()

    found = evaluation.CrossEncoderCorrelationEvaluator(pairs, gold)(adapter)
    assert found["pearson"] == pytest.approx(pearsonr(gold, scores).statistic)

    labels = (gold > 5).astype(int)
    found = evaluation.CrossEncoderClassificationEvaluator(pairs, labels)(adapter)
    assert found["average_precision"] == pytest.approx(average_precision_score(labels, scores))

    sample = {"query": "A dog runs.", "positive": ["Tax rose."], "negative": ["A dog runs fast."]}
    assert evaluation.CrossEncoderRerankingEvaluator([sample])(adapter)["mrr@10"] == 0.5

    assert float(adapter.predict(pairs[0])) == pytest.approx(scores[0])
    assert adapter.predict(pairs, convert_to_tensor=True).tolist() == pytest.approx(scores)

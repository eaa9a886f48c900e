import subprocess
import sys

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from sts.learners import SupportVectorRegressor
from sts.learners.state import export_learner, restore_learner
from sts.learners.svr import solver
from sts.learners.svr.solver import Settings, solve_full_rank, solve_low_rank
from tests.learners.tables import pearson, similarities, smoreg


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("gamma", [0.0001, 0.01, 1, 10])
@pytest.mark.parametrize("n_columns", [1, 3, 11])
def test_agrees_with_libsvm_inside_and_outside_the_training_range(C, gamma, n_columns):
    table, gold = similarities(300, n_columns)
    unseen = np.vstack([table, similarities(200, n_columns, seed=1)[0] * 1.3 - 0.15])
    predicted = SupportVectorRegressor(C, gamma).fit(table, gold).predict(unseen)
    difference = np.abs(predicted - smoreg(table, gold, unseen, C, gamma))
    assert difference[:300].max() < 0.01
    # In this corner libsvm's single-precision kernel shows; the next test has an exact reference.
    assert difference.max() < (0.02 if (C, gamma) == (100, 10) else 0.01)


def test_low_rank_and_dense_solvers_agree_where_libsvm_is_inexact():
    table, gold = similarities(300, 1)
    settings, unseen = Settings(100.0, 10.0, 0.001), np.linspace(-0.15, 1.15, 50)[:, None]
    low_rank = solve_low_rank(table, gold / 5, settings)[0].expansion(table, settings.gamma)
    dense = solve_full_rank(table, gold / 5, settings).expansion(table, settings.gamma)
    np.testing.assert_allclose(5 * low_rank(unseen), 5 * dense(unseen), atol=0.002)


@pytest.mark.parametrize("epsilon", [0, 0.1, 0.3, 0.6])
@pytest.mark.parametrize(("n_rows", "C", "gamma"), [(6, 1, 0.01), (1500, 1, 0.1), (250, 20, 5)])
def test_agrees_with_libsvm_for_any_epsilon(epsilon, n_rows, C, gamma):
    table, gold = similarities(n_rows, 4)
    predicted = SupportVectorRegressor(C, gamma, epsilon).fit(table, gold).predict(table)
    np.testing.assert_allclose(predicted, smoreg(table, gold, table, C, gamma, epsilon), atol=0.01)


def test_agrees_with_libsvm_on_repeated_rows_and_yes_no_labels():
    table, gold = similarities(600, 2)
    table, gold = table.round(1), 5.0 * (gold > 2.5)
    predicted = SupportVectorRegressor().fit(table, gold).predict(table)
    np.testing.assert_allclose(predicted, smoreg(table, gold, table), atol=0.01)


@pytest.mark.parametrize(
    ("C", "gamma", "name"), [(1, 0.01, "low_rank"), (1, 10, "libsvm"), (100, 10, "dense")]
)
def test_solver_follows_rank_and_c(C, gamma, name):
    assert SupportVectorRegressor(C, gamma).fit(*similarities(400, 6)).solver_ == name


def test_many_rows_of_a_high_rank_go_to_landmarks(monkeypatch):
    (table, gold), (unseen, truth) = similarities(1000, 11), similarities(1000, 11, seed=1)
    exact = SupportVectorRegressor(gamma=1).fit(table, gold)
    monkeypatch.setattr(solver, "MOST_KERNEL_ROWS", 999)
    monkeypatch.setattr(solver, "MOST_EXACT_ROWS", 999)
    monkeypatch.setattr(solver, "_LANDMARKS", 200)
    fitted = SupportVectorRegressor(gamma=1).fit(table, gold)
    learner = restore_learner(export_learner(fitted))
    assert (exact.solver_, learner.solver_) == ("libsvm", "landmarks")
    assert len(learner.expansion_.points) == 200
    expected = pearson(exact.predict(unseen), truth)
    assert pearson(learner.predict(unseen), truth) == pytest.approx(expected, abs=3e-3)


def test_relative_gamma_on_standardised_columns_is_scikit_learns_scale():
    table, gold = similarities(200, 30)
    ours = SupportVectorRegressor(gamma=1, scaling="standard", relative_gamma=True)
    scaled = StandardScaler().fit_transform(table)
    expected = SVR(C=5, epsilon=0.005, gamma="scale", tol=1e-6).fit(scaled, gold).predict(scaled)
    np.testing.assert_allclose(ours.fit(table, gold).predict(table), expected, atol=0.01)


FIT = """
import numpy as np
from sts.learners import SupportVectorRegressor
table = np.random.default_rng(0).random((500, 9))
print(SupportVectorRegressor().fit(table[:, 1:], table.sum(1)).predict(table[:, 1:]).tolist())
"""


def test_the_first_fit_after_installing_equals_later_ones_to_the_bit(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    compiling, loading = (subprocess.check_output([sys.executable, "-c", FIT]) for _ in range(2))
    assert list(tmp_path.rglob("*.nbc"))
    assert compiling == loading

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sts.errors import ConfigError
from sts.learners import LinearRegressor, PassThroughRegressor
from tests.learners.tables import similarities


def test_linear_is_ridge_on_standardised_columns():
    table, gold = similarities(50, 3)
    table = table * [1, 100, 0.01] + 7
    expected = make_pipeline(StandardScaler(), Ridge(5)).fit(table, gold).predict(table)
    np.testing.assert_allclose(LinearRegressor(5).fit(table, gold).predict(table), expected)


def test_pass_through_takes_exactly_one_column():
    table, gold = similarities(20, 2)
    predicted = PassThroughRegressor().fit(table[:, :1], gold).predict(table[:, :1])
    np.testing.assert_array_equal(predicted, table[:, 0])
    with pytest.raises(ConfigError, match=r"features\.groups.*features\.drop"):
        PassThroughRegressor().fit(table, gold)

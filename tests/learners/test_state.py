import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyRegressor

from sts.errors import ConfigError, FormatError
from sts.learners import LinearRegressor
from sts.learners.state import can_export, export_learner, restore_learner, storable
from tests.learners.tables import similarities


@storable("test_mean")
class Mean(BaseEstimator):
    def __init__(self, shift=0.0):
        self.shift = shift

    def fit(self, X, y):
        self.mean_ = float(y.mean()) + self.shift
        return self

    def fitted_state(self):
        return {"mean": self.mean_}

    def load_fitted_state(self, state):
        self.mean_ = state["mean"]


def test_a_users_learner_takes_part():
    fitted = Mean(shift=1.0).fit(*similarities(10, 2))
    assert can_export(fitted)
    assert vars(restore_learner(export_learner(fitted))) == vars(fitted)


@pytest.mark.parametrize("learner", [DummyRegressor(), type("Child", (LinearRegressor,), {})()])
def test_foreign_learners_are_refused(learner):
    assert not can_export(learner)
    with pytest.raises(ConfigError, match="storable"):
        export_learner(learner.fit(*similarities(10, 2)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "oracle"}, "names oracle, which is no known"),
        ({"format": 99}, "format 99"),
        ({"fitted": {}}, "damaged"),
        ({"arguments": {"beta": 1}}, "damaged"),
    ],
)
def test_unreadable_state(change, message):
    state = export_learner(LinearRegressor().fit(*similarities(10, 2)))
    with pytest.raises(FormatError, match=message):
        restore_learner(state | change)

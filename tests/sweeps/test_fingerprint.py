from dataclasses import replace

from sts.config import load_spec
from sts.features.feature_set import FeatureSet
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.space import SearchSpace
from tests.sweeps.probes import CountedBaseline, ProbeRegressor


def test_a_study_from_before_phase_two_solver_existed_is_resumed():
    def checksum(*overrides):
        spec = load_spec(["learner=two_phase", *overrides])
        return fingerprint(spec, SearchSpace.parse({"C": [1, 2]}, spec.learner), 1)["learner"]

    assert checksum().startswith("5d2588a985308fd1")
    assert checksum("learner.phase_two_solver=landmarks") != checksum()


def test_an_edit_to_a_users_class_begins_another_study(monkeypatch):
    def differing():
        now = fingerprint(spec, space)
        return [name for name in now if now[name] != before[name]]

    features = FeatureSet({"counted": CountedBaseline()})
    spec = replace(load_spec(), features=features, learner=ProbeRegressor())
    space = SearchSpace.parse({"alpha": [1, 2]}, spec.learner)
    before = fingerprint(spec, space)
    assert differing() == []
    monkeypatch.setattr(CountedBaseline, "compute", lambda self, pairs: [[0.5]] * len(pairs))
    assert differing() == ["features"]
    monkeypatch.setattr(ProbeRegressor, "predict", lambda self, table: table[:, 0])
    assert differing() == ["features", "learner"]

from sts.config import load_spec
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.space import Space


def test_a_study_from_before_phase_two_solver_existed_is_resumed():
    def checksum(*overrides):
        spec = load_spec(["learner=two_phase", *overrides])
        return fingerprint(spec, Space.parse({"C": [1, 2]}, spec.learner), 1)["learner"]

    assert checksum().startswith("5d2588a985308fd1")
    assert checksum("learner.phase_two_solver=landmarks") != checksum()

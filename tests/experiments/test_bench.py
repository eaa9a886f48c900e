from experiments.bench import phase_one
from experiments.bench.__main__ import table
from sts.learners.svr.solver import Settings
from tests.learners.tables import similarities


def test_phase_one_is_checked_against_libsvm(monkeypatch):
    data = (*similarities(100, 3), similarities(20, 3, seed=1)[0])
    comparison = phase_one.measure(*data)
    assert comparison.agrees
    assert "7 of 7 subsets" in table([comparison])

    fit, other = phase_one.fit_subsets, Settings(C=1.0, gamma=1.0, epsilon=0.001)
    monkeypatch.setattr(
        phase_one,
        "fit_subsets",
        lambda X, y, s, _, *rest, **more: fit(X, y, s, other, *rest, **more),
    )
    assert not phase_one.measure(*data).agrees

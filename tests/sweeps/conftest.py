from pathlib import Path

import pytest

FILES = {
    "learner/probe.yaml": "{_target_: tests.sweeps.probes.ProbeRegressor, alpha: 1.0, mood: fine}",
    "group/counted.yaml": "_target_: tests.sweeps.probes.CountedBaseline",
    "sweep/ridge.yaml": "defaults: [base]\nspace:\n  alpha: {low: 0.01, high: 100, log: true}",
}


@pytest.fixture
def probe(workspace, monkeypatch):
    """The arguments of a sweep over the probe learner, from a user's own config folder."""
    for name, text in FILES.items():
        (workspace / "conf" / name).parent.mkdir(parents=True)
        (workspace / "conf" / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    return ["run", "--config-dir", "conf", "learner=probe", "sweep=ridge", "folds=2"]

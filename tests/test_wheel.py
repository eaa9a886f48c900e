import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.guides import ROOT


def test_the_wheel_works_away_from_the_checkout(tmp_path, workspace):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    assert Path(wheel).stat().st_size < 25_000_000
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    found = python("-c", "from sts.config.search_path import CONFIG_DIR; print(CONFIG_DIR)")
    assert found.strip() == str(tmp_path / "site/sts/conf")
    python("-m", "sts", "run", "experiment=basic", "learner=linear", "hydra.run.dir=out")
    assert json.loads((workspace / "out/metrics.json").read_text())["pearson/weighted_mean"] > 0.5
    assert 0 < float(python("-m", "sts", "score", "--model", "instant", "A cat.", "The cats.")) <= 5

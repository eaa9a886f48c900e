"""A second `sts run` beside the first, each a command timed from start to exit.

The first finds no features and no parses. It does find what is made once for all runs: downloads,
indexes, compiled kernels and the MLflow store.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from experiments.bench.comparison import Comparison, Timed, timed
from sts.config import load_spec
from sts.support.settings import cache_dir, mirror_dir

DATA = "data=sts2012"
SYSTEM = ("features=thesis", "learner=standard")
FILLED_BY_THE_FIRST_RUN = ("features", "parses")
REPEATS = 3


def compare() -> list[Comparison]:
    load_spec([DATA, *SYSTEM])  # Fetches the data.
    with tempfile.TemporaryDirectory(prefix="sts-") as scratch:
        folder = Path(scratch)
        _run(folder, cache_dir(), "data=sample", "cache=false")  # Makes all the rest.
        cache = _cache_without_features(folder / "cache")
        first = _run(folder, cache, DATA)
        later = [_run(folder, cache, DATA) for _ in range(REPEATS)]
    agrees = all(each.result == first.result for each in later)
    count = len(first.result.splitlines()) - 1
    return [
        Comparison(
            work="A second run on STS 2012, start to exit",
            peer="the first, with no cached features",
            seconds=statistics.median(each.seconds for each in later),
            peer_seconds=first.seconds,
            target=10,
            agreement=f"{count:,} predictions, {'identical' if agrees else 'not identical'}",
            agrees=agrees,
        )
    ]


def _cache_without_features(cache: Path) -> Path:
    """Links to the rest of the user's cache. Removing a link leaves its target alone."""
    cache.mkdir()
    for entry in cache_dir().iterdir():
        if entry.name not in FILLED_BY_THE_FIRST_RUN:
            (cache / entry.name).symlink_to(entry)
    return cache


def _run(folder: Path, cache: Path, *overrides: str) -> Timed[bytes]:
    """A run in `folder`, with the default store there. Its result is the predictions' file."""
    output = Path(tempfile.mkdtemp(dir=folder))
    command = [sys.executable, "-m", "sts", "run", *SYSTEM, *overrides]
    command.append(f"hydra.run.dir={output.name}")
    environment = os.environ | {"STS_CACHE": str(cache), "STS_MIRROR": str(mirror_dir() or "")}
    environment.pop("MLFLOW_TRACKING_URI", None)
    seconds, _ = timed(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
        )
    )
    return Timed(seconds, (output / "predictions.tsv").read_bytes())

"""A user's own learner and feature group, which can misbehave and leave a trace of their work."""

import json
import os
import signal
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_info

from sts.features.surface.overlap import TokenCosine


def note(name, **content):
    with Path(name).open("a") as trace:
        trace.write(json.dumps(content) + "\n")


def notes(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


class ProbeRegressor(RegressorMixin, BaseEstimator):
    """Kills its process at each fit whose number is listed in the file `kill_at`."""

    def __init__(self, alpha=1.0, mood="fine", n_jobs=None):
        self.alpha = alpha
        self.mood = mood
        self.n_jobs = n_jobs

    def fit(self, X, y):
        threads = max(pool["num_threads"] for pool in threadpool_info())
        note("fits", alpha=self.alpha, rows=len(y), pid=os.getpid(), cores=[self.n_jobs, threads])
        if (
            Path("kill_at").exists()
            and str(len(notes("fits"))) in Path("kill_at").read_text().split()
        ):
            os.kill(os.getpid(), signal.SIGKILL)
        if self.mood == "raises":
            raise RuntimeError("out of sorts")
        if self.mood == "interrupted":
            raise KeyboardInterrupt
        self.ridge_ = Ridge(self.alpha).fit(X, y)
        return self

    def predict(self, X):
        if self.mood in ("constant", "nan"):
            return np.full(len(X), 2.0 if self.mood == "constant" else np.nan)
        return self.ridge_.predict(X)


class CountedBaseline(TokenCosine):
    def compute(self, pairs):
        note("computed", pairs=len(pairs))
        return super().compute(pairs)

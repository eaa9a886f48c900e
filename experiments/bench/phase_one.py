"""Times phase one beside a loop over scikit-learn's SVR.

Both use all cores. Each fits its subsets, then predicts the training and the test pairs. The peer
fits a seeded sample of the subsets, and its time is scaled up.
"""

import sys

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.svm import SVR

from experiments.bench.comparison import Comparison, timed
from sts.arrays import Floats, Mask
from sts.config import load_spec
from sts.learners.phase_one import fit_subsets
from sts.learners.scaling import Scaling
from sts.learners.subsets import SubsetPlan, units
from sts.learners.svr.solver import Settings
from sts.runner import feature_tables

DATA = ("sts2012", "sts2015")
THESIS = Settings(C=1.0, gamma=0.01, epsilon=0.001)
MOST_DIFFERENCE = 0.01
SAMPLED_PER_CORE = 8


def compare() -> list[Comparison]:
    comparisons = []
    for data in DATA:
        train, test = feature_tables(load_spec([f"data={data}", "features=thesis"]))
        comparisons.append(measure(train.values, train.gold, test.values))
    return comparisons


def measure(train_X: Floats, train_y: Floats, test_X: Floats) -> Comparison:
    columns, labels = Scaling.minmax(train_X), Scaling.minmax(train_y)
    train, test, y = columns.apply(train_X), columns.apply(test_X), labels.apply(train_y)
    subsets = SubsetPlan(units("columns", train.shape[1], None), None, None, sys.maxsize).subsets(0)
    sample = np.random.default_rng(0).permutation(len(subsets))[: SAMPLED_PER_CORE * cpu_count()]

    fit_subsets(train, y, subsets[-1:], THESIS, n_jobs=1)  # Compiles or loads the solver.
    ours = timed(lambda: _phase_one(train, y, test, subsets))
    # The peer is timed at its default tolerance, which is its faster setting.
    peer = timed(lambda: _loop(train, y, test, subsets[sample], tolerance=1e-3))
    exact = _loop(train, y, test, subsets[sample], tolerance=1e-6)
    predicted = np.vstack([part[:, sample] for part in ours.result])
    difference = np.abs(labels.invert(predicted) - labels.invert(exact)).max()
    return Comparison(
        work=f"Phase one, {len(train):,} training pairs",
        peer="scikit-learn's SVR",
        seconds=ours.seconds,
        peer_seconds=peer.seconds * len(subsets) / len(sample),
        agreement=f"within {difference:.4f} on {len(sample)} of {len(subsets):,} subsets",
        agrees=bool(difference <= MOST_DIFFERENCE),
    )


def _phase_one(train: Floats, y: Floats, test: Floats, subsets: Mask) -> tuple[Floats, Floats]:
    fitted = np.empty((len(train), len(subsets)), dtype=np.float32)
    models = fit_subsets(train, y, subsets, THESIS, -1, fitted)
    return fitted, models.predict(test, n_jobs=-1)


def _loop(train: Floats, y: Floats, test: Floats, subsets: Mask, tolerance: float) -> Floats:
    both = np.vstack([train, test])

    def predictions(subset: Mask) -> Floats:
        model = SVR(tol=tolerance, **vars(THESIS)).fit(train[:, subset], y)
        return model.predict(both[:, subset])

    pool = Parallel(n_jobs=-1, prefer="threads")  # libsvm frees the GIL.
    return np.column_stack(pool(map(delayed(predictions), subsets)))

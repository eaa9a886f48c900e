"""Phase one beside a loop over scikit-learn's SVR: `python -m experiments.phase_one`.

Both use all cores. Each fits its subsets, then predicts the training and the test pairs.
"""

import resource
import sys
import time
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.svm import SVR

from experiments.pages import publish
from sts.learners.phase_one import fit_subsets
from sts.learners.scaling import Scaling
from sts.learners.solver import Settings
from sts.learners.subsets import SubsetPlan, units
from sts.support.arrays import Floats, Mask

DATA = ("sts2012", "sts2015")
THESIS = Settings(C=1.0, gamma=0.01, epsilon=0.001)
MOST_DIFFERENCE = 0.01


@dataclass(frozen=True)
class Measurement:
    """The peer's times are scaled up from its sample to all subsets."""

    n_train: int
    n_subsets: int
    n_sampled: int
    seconds: float
    peer_seconds: float
    fit_seconds: float
    peer_fit_seconds: float
    difference: float
    n_fallbacks: int
    peak_megabytes: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def measure(
    train_X: Floats, train_y: Floats, test_X: Floats, sampled_per_core: int = 8
) -> Measurement:
    """Time both, and compare phase one with `SVR(tol=1e-6)` on the scale of `train_y`."""
    train_X, train_y, test_X = (np.asarray(a, dtype=float) for a in (train_X, train_y, test_X))
    columns, target = Scaling.minmax(train_X), Scaling.minmax(train_y)
    train, test, y = columns.apply(train_X), columns.apply(test_X), target.apply(train_y)
    subsets = SubsetPlan(units("columns", train.shape[1], None), None, None, sys.maxsize).subsets(0)
    sample = np.random.default_rng(0).permutation(len(subsets))[: sampled_per_core * cpu_count()]

    fit_subsets(train, y, subsets[-1:], THESIS, n_jobs=1)  # compiles or loads the solver
    start = time.perf_counter()
    fitted = np.empty((len(train), len(subsets)), dtype=np.float32)
    models = fit_subsets(train, y, subsets, THESIS, -1, fitted)
    fit_seconds = time.perf_counter() - start
    predicted = models.predict(test, n_jobs=-1)
    seconds = time.perf_counter() - start
    peak_megabytes = _peak_megabytes()

    both = np.vstack([train, test])
    # The peer is timed at its default tolerance, which is its faster setting.
    peer_fit_seconds, peer_seconds, _ = _peer(train, y, both, subsets[sample], tolerance=1e-3)
    expected = _peer(train, y, both, subsets[sample], tolerance=1e-6)[2]
    ours = np.vstack([fitted[:, sample], predicted[:, sample]])
    return Measurement(
        n_train=len(train),
        n_subsets=len(subsets),
        n_sampled=len(sample),
        seconds=seconds,
        peer_seconds=peer_seconds * len(subsets) / len(sample),
        fit_seconds=fit_seconds,
        peer_fit_seconds=peer_fit_seconds * len(subsets) / len(sample),
        difference=float(np.abs(target.invert(ours) - target.invert(expected)).max()),
        n_fallbacks=models.n_fallbacks,
        peak_megabytes=peak_megabytes,
    )


def _peer(
    train: Floats, y: Floats, both: Floats, subsets: Mask, tolerance: float
) -> tuple[float, float, Floats]:
    """Seconds to fit, seconds to fit and predict, and the predictions. libsvm frees the GIL."""
    pool, start = Parallel(n_jobs=-1, prefer="threads"), time.perf_counter()
    models = pool(delayed(SVR(tol=tolerance, **vars(THESIS)).fit)(train[:, s], y) for s in subsets)
    fit_seconds = time.perf_counter() - start
    columns = pool(delayed(m.predict)(both[:, s]) for m, s in zip(models, subsets, strict=True))
    return fit_seconds, time.perf_counter() - start, np.column_stack(columns)


def _peak_megabytes() -> float:
    """The whole process's peak so far, feature extraction included."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def table(measurements: list[Measurement]) -> str:
    lines = [
        "| Training pairs | Phase one, s | `SVR` loop, s | Ratio | Ratio, fitting alone "
        "| Largest difference | Subsets compared | Fallbacks | Peak memory, MB |",
        "|" + " ---: |" * 9,
    ]
    lines += [
        f"| {m.n_train:,} | {m.seconds:.1f} | {m.peer_seconds:,.0f} | {m.ratio:.0f}x "
        f"| {m.peer_fit_seconds / m.fit_seconds:.0f}x | {m.difference:.4f} "
        f"| {m.n_sampled} of {m.n_subsets:,} | {m.n_fallbacks} | {m.peak_megabytes:,.0f} |"
        for m in measurements
    ]
    return "\n".join(lines)


def main() -> None:
    from sts.config import load_spec
    from sts.runner import feature_tables

    measurements = []
    for data in DATA:
        train, test = feature_tables(load_spec([f"data={data}", "features=thesis"]))
        measurements.append(measure(train.values, train.gold, test.values))
    if any(m.difference > MOST_DIFFERENCE for m in measurements):
        sys.exit(f"Phase one differs from SVR by more than {MOST_DIFFERENCE}.")
    publish("speed.md", "phase one", f"{table(measurements)}\n\nOn {cpu_count()} cores.")


if __name__ == "__main__":
    main()

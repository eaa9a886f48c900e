"""Work that reports on the process in which it runs. Workers import this module."""

import logging
import os
import signal
import time
from pathlib import Path

import numpy as np

from sts.errors import DataError
from sts.features.group import FeatureGroup
from sts.parallel.executor import threads
from sts.settings import cache_dir

PATIENCE = 300


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def numbered_pairs(count):
    return [(f"the {n:05} red cars stop", f"{n % 7} red car stops {n % 11}") for n in range(count)]


def thread_counts(_):
    """Of each library's pool, as it reports itself."""
    import numba
    import scipy.linalg  # noqa: F401  (It has a BLAS of its own.)
    import sklearn.utils._openmp_helpers  # noqa: F401  (OpenMP, as LightGBM uses it.)
    from threadpoolctl import threadpool_info

    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
    assert len(pools) >= 3
    others = {
        "numba": numba.config.NUMBA_NUM_THREADS,
        "rayon": int(os.environ["RAYON_NUM_THREADS"]),
    }
    return {"sts": threads(), **pools, **others}


def refuse(item):
    raise DataError(f"Item {item} is no good.")


def warn(item):
    logging.getLogger("sts.probes").warning("Something was cut.")
    return item


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


class CountsArrivals:
    """Gives its process, and how often it has been unpickled there."""

    arrivals = 0

    def __init__(self):
        self.token = os.urandom(8)

    def __setstate__(self, state):
        CountsArrivals.arrivals += 1

    def __call__(self, item):
        return item, os.getpid(), CountsArrivals.arrivals


class Whereabouts(FeatureGroup):
    """Its value is the id of its process. It fetches a resource, which is a file in the cache."""

    def columns(self):
        return ["process"]

    def resources(self):
        return {"lexicon": os.environ.get("PROBE_LEXICON", "first")}

    def prepare(self):
        cache_dir().mkdir(parents=True, exist_ok=True)
        (cache_dir() / "lexicon").touch()

    def compute(self, pairs):
        return np.full((len(pairs), 1), os.getpid())


class Stalling(FeatureGroup):
    """Notes each pair in the working folder, and hangs from pair 1,000 on while `stall` exists."""

    def columns(self):
        return ["number"]

    def compute(self, pairs):
        numbers = [int(max(a.text, b.text).split()[1]) for a, b in pairs]
        if max(numbers) >= 1_000 and Path("stall").exists():
            Path(f"stalled-{os.getpid()}").touch()
            time.sleep(300)  # A test changes `PATIENCE`, which would count as an edit.
        with Path("computed").open("a") as file:
            file.write("".join(f"{number}\n" for number in numbers))
        return np.sqrt(numbers)[:, None]


def before_second_chunk(action, mark):
    """Rigs a Dask worker: in its second chunk it will `die` or `wait` until the other has."""
    from sts.parallel import dask_workers, remote

    def perform(work, item):
        outcome = remote.perform(work, item)
        done.append(item)
        if len(done) == 2 and action == "die":
            mark.touch()
            die(None)
        elif len(done) == 2:
            wait_for(mark.exists)
        return outcome

    done = []
    dask_workers.perform = perform

import multiprocessing
import os
import subprocess
import sys
from itertools import count, islice

import numpy as np
import psutil
import pytest

import sts
from sts.config import load_spec
from sts.errors import ConfigError, DataError, StsError
from sts.features import chunks, extraction
from sts.features.extraction import Extractor, FeatureCache
from sts.parallel import executor as parallel
from sts.parallel.executor import Processes, threads
from sts.runner import run
from tests.faults.children import in_child
from tests.guides import ROOT
from tests.parallel import probes


@pytest.fixture(autouse=True)
def cores(monkeypatch):
    """Two cores, whatever the machine has, and a user who has allowed BLAS more than that."""
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        *(("OMP_NUM_THREADS", value, 2) for value in ("8", "", "0", "many")),
        *(("OMP_NUM_THREADS", value, 1) for value in ("1", "1,4")),
        ("SLURM_CPUS_PER_TASK", "1", 1),
    ],
)
def test_threads_keep_to_the_tightest_limit(monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert threads() == parallel.worker_count(-1) == expected


def test_workers_share_the_threads():
    for counts in Processes(2).map(probes.thread_counts, range(2)):
        assert set(counts.values()) == {1}, counts


def test_work_is_unpacked_once_and_results_keep_their_order():
    results = list(Processes(2).map(probes.CountsArrivals(), range(40)))
    assert [item for item, _, _ in results] == list(range(40))
    assert {arrivals for _, _, arrivals in results} == {1}


def test_a_workers_warning_is_shown_once(caplog):
    assert list(Processes(2).map(probes.warn, range(9))) == list(range(9))
    assert caplog.messages == ["Something was cut."]


def test_scores_are_the_same_with_one_worker_or_two(monkeypatch):
    model, pairs = sts.load("basic"), probes.numbered_pairs(90)
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 10)
    here = model.predict(pairs, workers=1)
    monkeypatch.setattr(chunks, "_FEWEST_PAIRS", 0)
    monkeypatch.setattr("sts.features.group.analyse", None)  # Only a worker still has it.
    np.testing.assert_array_equal(model.predict(pairs, workers=2), here)
    with pytest.raises(ConfigError, match=r"workers.*not 0"):
        model.predict(pairs, workers=0)


@pytest.mark.parametrize("learner", ["standard", "two_phase", "feature_selection", "ensemble"])
def test_a_run_is_the_same_with_one_worker_or_two(monkeypatch, learner):
    def predictions(workers):
        choices = ["features.groups=[rouge]", f"learner={learner}", "cache=false", "seed=3"]
        return run(load_spec([*choices, f"workers={workers}"])).predictions["prediction"].tolist()

    monkeypatch.setattr(chunks, "CHUNK_SIZE", 50)
    monkeypatch.setattr(chunks, "_FEWEST_PAIRS", 0)
    here = predictions(1)
    monkeypatch.setattr("sts.features.group.analyse", None)  # Only a worker still has it.
    assert predictions(2) == here


@pytest.mark.parametrize(
    ("kind", "pairs", "workers", "gigabytes", "processes"),
    [
        ("quick", 9_999, -1, 8, None),
        ("quick", 10_000, -1, 8, 2),
        ("quick", 2_000, 3, 8, 3),
        ("quick", 10**6, 1, 8, None),
        ("needs_parse", 1_999, -1, 8, None),
        ("needs_parse", 2_000, -1, 8, 2),
        ("needs_parse", 10**6, -1, 2, None),
        ("uses_threads", 10**6, -1, 8, 2),
        ("uses_threads", 10**6, -1, 2, None),
    ],
)
def test_workers_start_if_they_pay_off_and_fit(
    monkeypatch, kind, pairs, workers, gigabytes, processes
):
    group = probes.Whereabouts()
    setattr(group, kind, True)
    monkeypatch.setattr(chunks, "free_memory", lambda: gigabytes * 10**9)
    executor = chunks.choose_executor([group], pairs, workers)
    assert getattr(executor, "workers", None) == processes


def test_many_cores_do_not_multiply_the_memory_of_a_quick_model(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 96)
    monkeypatch.delenv("OMP_NUM_THREADS")
    groups = sts.load("basic").features.groups.values()
    assert chunks.choose_executor(groups, 10**6, -1) == Processes(2)
    assert chunks.choose_executor(groups, 10**6, 50) == Processes(50)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_few_items_are_read_ahead_and_the_rest_are_given_up():
    items = count()
    assert list(islice(Processes(2).map(abs, items), 20)) == list(range(20))
    assert next(items) < 30


def test_a_workers_error_or_death_is_told_and_the_next_call_works():
    with pytest.raises(DataError, match="Item 0 is no good"):
        list(Processes(2).map(probes.refuse, [0]))
    with pytest.raises(StsError, match="worker process died"):
        list(Processes(2).map(probes.die, [0]))
    assert list(Processes(2).map(abs, [-1])) == [1]


def test_a_worker_of_another_pool_does_the_work_itself():
    assert in_child(lambda: list(Processes(2).map(abs, [-1]))) == [1]


def test_a_forked_process_starts_workers_of_its_own():
    def work():
        return list(Processes(2).map(abs, [-1]))

    def become_ordinary():
        multiprocessing.current_process().daemon = False

    assert work() == in_child(become_ordinary, work) == work() == [1]


def test_a_killed_extraction_keeps_its_chunks_and_leaves_no_worker(
    tmp_path, empty_cache, monkeypatch
):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def cached():
        distinct, _ = extraction.distinct_pairs(pairs)
        return np.isfinite(FeatureCache(probes.Stalling()).read(distinct)).sum()

    def has_stalled():
        assert command.poll() is None, "the extraction ended by itself"
        return len(list(tmp_path.glob("stalled-*"))) == 2 and cached() == 1_000

    monkeypatch.chdir(tmp_path)
    (tmp_path / "stall").touch()
    pairs = [(f"pair {number:04}", "other") for number in range(2_000)]
    script = (
        "from sts.features.extraction import Extractor\n"
        "from tests.parallel.probes import Stalling\n"
        "pairs = [(f'pair {number:04}', 'other') for number in range(2_000)]\n"
        "Extractor(workers=2).extract({'stalling': Stalling()}, pairs)"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as command:
        try:
            probes.wait_for(has_stalled)
            children = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.kill()
    try:
        monkeypatch.setattr(probes, "PATIENCE", 60)  # Less than the workers would hang for.
        probes.wait_for(lambda: all(map(is_gone, children)))
    finally:
        for child in children:
            if not is_gone(child):
                child.kill()

    (tmp_path / "stall").unlink()
    (tmp_path / "computed").unlink()
    rerun = Extractor(workers=1).extract({"stalling": probes.Stalling()}, pairs)
    assert (tmp_path / "computed").read_text().split() == list(map(str, range(1_000, 2_000)))
    undisturbed = Extractor(workers=1, cache=False).extract({"stalling": probes.Stalling()}, pairs)
    np.testing.assert_array_equal(rerun["stalling"], undisturbed["stalling"])

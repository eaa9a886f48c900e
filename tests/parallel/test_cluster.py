"""In this order: the cluster starts without workers, and ends without its scheduler."""

import os
import signal
import socket
from contextlib import contextmanager

import numpy as np
import pytest

import sts
from sts.config import load_spec
from sts.errors import ConfigError, DataError, ResourceError, StsError
from sts.features import chunks
from sts.features.extraction import Extractor
from sts.learners import TwoPhaseRegressor
from sts.parallel import dask_workers
from sts.parallel.cluster import Cluster
from tests.learners.tables import similarities
from tests.model.small_models import write_marked
from tests.parallel import probes

PAIRS = probes.numbered_pairs(150)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 10)
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_CONNECT", 120)


@contextmanager
def one_killed_midway(cluster, tmp_path):
    # The older worker survives, which spares a new one its imports.
    survivor, victim = sorted(cluster.workers, key=lambda at: cluster.workers[at].pid)
    for worker, action in [(survivor, "wait"), (victim, "die")]:
        cluster.client.run(probes.before_second_chunk, action, tmp_path / "dead", workers=[worker])
    yield
    assert cluster.workers[victim].wait(probes.PATIENCE) == -signal.SIGKILL


@pytest.mark.parametrize("address", ["", "host", "http://host:8787", "tcp://host:port", 8786, True])
def test_a_bad_address_is_named(address):
    with pytest.raises(ConfigError, match="must be like tcp://HOST:8786"):
        sts.load("basic").predict(PAIRS, cluster=address)


def test_the_missing_extra_is_named(monkeypatch, sts_cli):
    monkeypatch.setattr("sts.parallel.cluster.find_spec", lambda name: None)
    assert "extra `dask`" in sts_cli("score", "a", "b", "--cluster", "127.0.0.1:1", expect=2).err


def test_a_dead_address_is_named(monkeypatch):
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(ConfigError, match=f"No Dask scheduler answers at {address}"):
            load_spec([f"cluster={address}"])


def test_a_cluster_without_workers_is_not_waited_for_for_ever(scheduler, monkeypatch, sts_cli):
    monkeypatch.setattr(dask_workers, "_SECONDS_WITHOUT_WORKERS", 0.1)
    refused = sts_cli("score", "a", "b", "--cluster", scheduler.address, expect=2)
    assert f"Start some: dask worker {scheduler.address}" in refused.err


def test_work_arrives_once_at_each_worker_and_results_keep_their_order(cluster):
    results = list(Cluster(cluster.address).map(probes.CountsArrivals(), range(30)))
    assert [item for item, _, _ in results] == list(range(30))
    assert {arrivals for _, _, arrivals in results} == {1}
    # The cluster is left as it was found.
    probes.wait_for(lambda: not any(cluster.client.has_what().values()))


def test_a_result_may_take_longer_to_arrive_than_a_poll(cluster, monkeypatch):
    monkeypatch.setattr(dask_workers, "_POLL_SECONDS", 0.002)
    results = Cluster(cluster.address).map(bytes, [20_000_000] * 3)
    assert [len(result) for result in results] == [20_000_000] * 3


def test_a_task_has_one_thread(cluster):
    for counts in Cluster(cluster.address).map(probes.thread_counts, range(2)):
        assert set(counts.values()) == {1}, counts


def test_workers_fetch_for_themselves_and_the_client_keeps_the_values(cluster, empty_cache):
    groups = {"where": probes.Whereabouts()}
    with sts.on_cluster(cluster.address):
        processes = set(Extractor().extract(groups, PAIRS)["where"].flat)
    assert processes <= {worker.pid for worker in cluster.workers.values()}
    assert len(list(cluster.folder.glob("*/cache/lexicon"))) == len(processes)
    assert not (empty_cache / "lexicon").exists()
    assert not list(cluster.folder.glob("*/cache/features"))
    assert os.getpid() not in Extractor().extract(groups, PAIRS)["where"]


def test_a_worker_with_another_resource_is_refused(cluster, monkeypatch):
    monkeypatch.setenv("PROBE_LEXICON", "second")
    refused = pytest.raises(ResourceError, match=r"worker tcp.*lexicon differs")
    with refused, sts.on_cluster(cluster.address):
        Extractor(cache=False).extract({"where": probes.Whereabouts()}, PAIRS)


def test_a_workers_error_and_warning_come_back(cluster, caplog):
    with pytest.raises(DataError, match=r"worker tcp://\S+ reports: Item 0 is no good"):
        list(Cluster(cluster.address).map(probes.refuse, range(3)))
    list(Cluster(cluster.address).map(probes.warn, range(3)))
    assert caplog.messages.count("Something was cut.") == 1


def test_a_worker_with_another_version_is_refused(cluster):
    def claim(version):
        code = f"import sts.version as v; v.__version__ = {version!r}"
        cluster.client.run(exec, code, {}, workers=[worker])

    worker = min(cluster.workers)
    claim("0.0.1")
    try:
        with pytest.raises(ConfigError, match=f"{worker} has sts 0.0.1. Install sts"):
            Cluster(cluster.address).check()
    finally:
        claim(sts.__version__)
    # One that joins between two looks at the cluster is caught by its first task.
    with pytest.raises(ConfigError, match=r"Install sts 9\.9"):
        cluster.client.submit(dask_workers.sts_chunk, "9.9", b"", b"").result()


def test_commands_give_the_same_and_keep_no_address(
    cluster, sts_cli, tmp_path, empty_cache, monkeypatch
):
    def outputs(*flag, key=()):
        folder = tmp_path / str(len(key))
        choices = ["features.groups=[rouge]", "learner=two_phase", "cache=false", *key]
        sts_cli("run", *choices, "tracking.enabled=false", f"hydra.run.dir={folder}")
        sts_cli("features", *choices, "--output", folder / "features.csv")
        model = ["--model", folder / "model", *flag]
        return [
            (folder / "predictions.tsv").read_text(),
            (folder / "features.csv").read_text(),
            sts_cli("score", "--input", file, "--columns", "2,3", *model).out,
            sts_cli("dedupe", file, "--columns", "3", "--threshold", "1", "--json", *model).out,
            sts_cli("search", file, "A man is playing.", "--columns", "3", "--json", *model).out,
        ]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 100)
    file = write_marked(tmp_path / "marked.csv", count=8)
    here = outputs()
    # Only the workers still have these.
    monkeypatch.setattr("sts.features.group.analyse", None)
    monkeypatch.setattr("sts.learners.phase_one.solve_low_rank", None)
    assert outputs("--cluster", cluster.address, key=[f"cluster={cluster.address}"]) == here
    for stored in ("run.json", "model/manifest.json"):
        assert "127.0.0.1" not in (tmp_path / "1" / stored).read_text()


def test_matching_encodes_and_scores_on_the_workers(cluster, monkeypatch):
    left, right = map(list, zip(*PAIRS[:20], strict=True))
    here = sts.match(left, right, model="instant", candidates="both")
    monkeypatch.setattr("sts.features.neural.static.static_encoder", None)
    with sts.on_cluster(cluster.address):
        assert sts.match(left, right, model="instant", candidates="both").equals(here)


def test_features_survive_a_killed_worker(cluster, tmp_path, empty_cache):
    groups = sts.load("basic").features.groups
    with one_killed_midway(cluster, tmp_path), sts.on_cluster(cluster.address):
        there = Extractor().extract(groups, PAIRS)
    np.testing.assert_equal(there, Extractor(cache=False).extract(groups, PAIRS))


def test_scoring_survives_a_killed_worker(cluster, tmp_path):
    model = sts.load("basic")
    with one_killed_midway(cluster, tmp_path):
        there = model.predict(PAIRS, cluster=cluster.address)
    np.testing.assert_array_equal(there, model.predict(PAIRS))


def test_phase_one_survives_a_killed_worker(cluster, tmp_path):
    table, gold = similarities(60, 8)
    with one_killed_midway(cluster, tmp_path), sts.on_cluster(cluster.address):
        there = TwoPhaseRegressor().fit(table, gold)
    here = TwoPhaseRegressor().fit(table, gold)
    np.testing.assert_array_equal(there.transform(table), here.transform(table))
    np.testing.assert_allclose(there.predict(table), here.predict(table), rtol=1e-9)


def test_a_lost_scheduler_ends_the_work(scheduler, monkeypatch):
    if not scheduler.client.nthreads():
        scheduler.two_workers()
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_CONNECT", 2)
    results = Cluster(scheduler.address).map(abs, range(100))
    next(results)
    scheduler.client.close()
    scheduler.scheduler.kill()
    with pytest.raises(StsError, match="Lost the Dask scheduler"):
        list(results)

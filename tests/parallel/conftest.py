import json
import os
import subprocess
import sys

import pytest

from tests.guides import ROOT
from tests.parallel.probes import wait_for


class LoopbackCluster:
    """A real scheduler, and workers that each have a folder and a cache of their own."""

    def __init__(self, folder):
        from distributed import Client

        self.folder, self.workers, self._started = folder, {}, []
        file = folder / "scheduler.json"
        ports = ["--port", "0", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._start("scheduler", "scheduler", *ports, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False, timeout=120)

    def two_workers(self):
        """By address. Dead ones are replaced."""
        self.workers = {at: each for at, each in self.workers.items() if each.poll() is None}
        options = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        options += ["--dashboard-address", "127.0.0.1:0"]
        wait_for(lambda: self.client.nthreads().keys() == self.workers.keys())
        for _ in range(2 - len(self.workers)):
            self._start(f"worker-{len(self._started)}", "worker", self.address, *options)
        wait_for(lambda: len(self.client.nthreads()) == 2)
        started = {process.pid: process for process in self._started}
        self.workers = {at: started[pid] for at, pid in self.client.run(os.getpid).items()}
        return self.workers

    def close(self):
        self.client.close(timeout=10)
        for process in self._started:
            process.kill()
            process.wait()

    def _start(self, name, program, *arguments):
        home = self.folder / name
        home.mkdir()
        own = {"STS_CACHE": str(home / "cache"), "TMPDIR": str(home), "PYTHONPATH": str(ROOT)}
        # Dask's own profiler would take a good part of the tests' time.
        own |= {"OMP_NUM_THREADS": "2", "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *map(str, arguments)]
        command += ["--host", "127.0.0.1", "--no-dashboard"]
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=os.environ | own, stderr=log)
        self._started.append(process)
        return process


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    cluster = LoopbackCluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(scheduler):
    scheduler.two_workers()
    return scheduler

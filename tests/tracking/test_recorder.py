import os
import signal
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from sts.support.errors import ConfigError, StsError
from sts.tracking.lifecycle import start_run
from sts.tracking.recorder import Recorder
from sts.tracking.store import open_store


@pytest.fixture
def recorder(workspace):
    with closing(Recorder(set_up=tuple)) as started:
        yield started


def fail_with_a_lock():
    raise ValueError("the cause", threading.Lock())


def interrupt(process):
    os.kill(process, signal.SIGTERM)
    return "late"


def test_tasks_follow_the_callers_folder_and_environment(recorder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SET_BY_HYDRA", "since the start")
    assert recorder.submit(Path.cwd).result() == tmp_path
    assert recorder.submit(partial(os.getenv, "SET_BY_HYDRA")).result() == "since the start"


def test_a_users_mistake_arrives_as_itself(recorder):
    store = open_store()
    store.client.delete_experiment(store.experiment_id("gone"))
    with pytest.raises(ConfigError, match="'gone' was deleted"):
        start_run(recorder, "gone", "name")


def test_an_error_that_cannot_be_pickled_keeps_its_message_and_place(recorder):
    with pytest.raises(RuntimeError, match=r"ValueError.*the cause") as raised:
        recorder.submit(fail_with_a_lock).result()
    assert "in fail_with_a_lock" in raised.value.__notes__[0]


def test_after_an_interrupt_answers_still_match_their_tasks(recorder, request):
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    request.addfinalizer(partial(signal.signal, signal.SIGTERM, usual))
    with pytest.raises(KeyboardInterrupt):
        recorder.submit(partial(interrupt, os.getpid())).result()
    assert recorder.submit(partial(str, "next")).result() == "next"


def test_its_death_is_an_error_and_not_a_hang(recorder):
    os.kill(recorder.submit(os.getpid).result(), signal.SIGKILL)
    with pytest.raises(StsError, match="has died"):
        start_run(recorder, "sts", "name")

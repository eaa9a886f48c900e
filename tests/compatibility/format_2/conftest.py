import sys

import pytest

from tests.compatibility.released import FORMAT_2


@pytest.fixture
def release():
    return FORMAT_2


@pytest.fixture
def plugin(monkeypatch):
    """The config folder of a user's own group and learner, which can now be imported."""
    monkeypatch.syspath_prepend(FORMAT_2 / "plugin")
    monkeypatch.setenv("STS_PLUGINS", "mine.groups,mine.learners")
    yield FORMAT_2 / "plugin" / "conf"
    for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
        del sys.modules[name]

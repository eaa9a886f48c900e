import os

import pytest


def pytest_collection_modifyitems(items):
    """Tests on real resources need the mirror or leave to download. In CI they never skip."""
    if any(os.environ.get(name) for name in ("STS_MIRROR", "STS_TEST_DOWNLOADS", "CI")):
        return
    skip = pytest.mark.skip(reason="needs real resources: set STS_MIRROR or STS_TEST_DOWNLOADS=1")
    for item in items:
        if item.get_closest_marker("real"):
            item.add_marker(skip)


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """One cache for the session, so that each index is built once. STS_TEST_CACHE keeps it."""
    folder = os.environ.get("STS_TEST_CACHE") or tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STS_CACHE", str(folder))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("STS_CACHE", str(folder))
    return folder

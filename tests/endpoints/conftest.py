import pytest

from sts import on_endpoint
from tests.endpoints.mock import MockEndpoint


@pytest.fixture
def server(empty_cache, monkeypatch):
    """A mock that nobody has named yet, with no answer of it cached."""
    monkeypatch.delenv("STS_API_KEY", raising=False)
    with MockEndpoint() as mock:
        yield mock


@pytest.fixture
def named(server):
    """A mock to which texts may go."""
    with on_endpoint(server.url):
        yield server

import pytest

from tests.browsers import browser, downloads  # noqa: F401
from tests.retrieval.models import measure_model
from tests.tasks.review.pages import Page


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with the model `tokens`, whose score is the share of common words."""
    monkeypatch.chdir(tmp_path)
    measure_model().save("tokens")
    return tmp_path


@pytest.fixture
def page(browser, downloads, folder, sts_cli):  # noqa: F811
    own = Page(browser, downloads, sts_cli)
    yield own
    own.check_no_errors()
    browser.execute_script("localStorage.clear()")

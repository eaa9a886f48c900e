"""Starts Chromium and Firefox, for the tests of the pages that sts writes."""

import os
import shutil

import pytest
from selenium import webdriver


def _chromium(program, driver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # A container runs as root, which the sandbox refuses, and has little shared memory.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(program, driver, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


BROWSERS = {"chromium": ("chromedriver", _chromium), "firefox": ("geckodriver", _firefox)}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, downloads):
    """Each browser in turn, as a Selenium driver. In CI, one that is missing is a failure."""
    driver, start = BROWSERS[request.param]
    programs = shutil.which(request.param), shutil.which(driver)
    if not all(programs):
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop(f"needs {request.param} and {driver} on the path")
    with start(*programs, downloads) as started:
        started.set_window_size(1280, 900)
        yield started

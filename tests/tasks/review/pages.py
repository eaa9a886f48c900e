"""Uses the review page in a browser, as its reader does."""

import csv
import shlex
from pathlib import Path

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

_PATIENCE = 120


def write_rows(name, *rows, **dialect):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def read_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Page:
    def __init__(self, browser, downloads, sts_cli):
        self.browser, self._downloads, self._sts = browser, downloads, sts_cli
        self.run = browser.execute_script

    def make(self, *command, name="review.html"):
        """Run a command with the model `tokens`, and open its page."""
        self._sts(*command, "--model", "tokens", "--html", name)
        self.open(name)

    def open(self, name="review.html"):
        self.check_no_errors()
        self.browser.get(Path(name).resolve().as_uri())
        self.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")
        assert self.text("#outcome"), "the script did not reach its end"

    def check_no_errors(self):
        assert not self.run("return window.errors")

    def find(self, selector, at=0):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)[at]

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector,
        )

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def click(self, selector, at=0):
        self.centred(selector, at).click()

    def centred(self, selector, at=0):
        element = self.find(selector, at)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def press_button(self, label):
        self.browser.find_element(By.XPATH, f"//*[@id='notices']//button[.='{label}']").click()

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def show(self, view):
        Select(self.centred("#view")).select_by_value(view)

    def slide_to(self, threshold):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(script, self.find("#threshold"), threshold)

    def wait_until(self, condition):
        return WebDriverWait(self.browser, _PATIENCE, 0.02).until(lambda _: condition())

    def decided(self):
        """Return the pressed button of each pair on the page, by the name of its row."""
        script = """return [...document.querySelectorAll('[aria-pressed=true]')].map((button) =>
            [button.closest('.pair').querySelector('.name').textContent, button.textContent])"""
        return dict(self.run(script))

    def fates(self):
        """Return what the page says of each row: its name, its fate and the reason."""
        script = """return [...document.querySelectorAll(arguments[0])].map((about) =>
            ['.name', '.fate', '.why'].map((part) => about.querySelector(part)?.textContent))"""
        is_one_table = self.browser.title.startswith("Duplicates")
        return list(map(tuple, self.run(script, ".about" if is_one_table else ".head .about")))

    def load(self, name):
        """Load a file of decisions, and return what the page says."""
        self.run("document.querySelector('.notice.step')?.remove()")
        self.find("#file").send_keys(str(Path(name).resolve()))
        return self.wait_until(lambda: self.text(".notice.step p"))

    def download(self):
        """Download the decisions into the working folder, and return their lines."""
        file = self._downloads / "decisions.csv"
        assert self.find("#download").is_enabled()
        self.find("#download").click()
        # Firefox first makes an empty file of that name, beside the partial one.
        self.wait_until(lambda: list(self._downloads.iterdir()) == [file] and file.stat().st_size)
        Path(file.name).write_bytes(file.read_bytes())
        file.unlink()
        return read_rows(file.name)

    def apply(self, *more):
        """Download the decisions, and run the command that the page shows."""
        self.download()
        program, *arguments = shlex.split(self.text("#command"))
        assert program == "sts"
        return self._sts(*arguments, *more)

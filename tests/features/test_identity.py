"""A user's group that is edited gives new values, and one that is not comes from the cache."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.dummy import DummyRegressor

from sts.features import FeatureGroup
from sts.features.extraction import Extractor
from sts.features.identity import code_digest, group_identity
from sts.features.surface.rouge import Rouge
from sts.kinds import GROUPS, find_class
from sts.parallel.executor import Processes

PAIRS = [("a cat", "the cat")]
FILES = {
    "mine/__init__.py": "",
    "mine/base.py": """
from sts.features import FeatureGroup

class Base(FeatureGroup):
    offset = 1

    @property
    def bias(self):
        return 2
""",
    "mine/late.py": "def late():\n    return 3\n",
    "mine/deep/tools.py": "def tool():\n    return 4\n",
    "numbers_of_mine.py": "TABLE = {'weight': [5]}\n",
    "mine/group.py": """
import functools, re, threading
from dataclasses import dataclass
import numpy as np
import mine.deep.tools
import numbers_of_mine
from mine.base import Base
from sts.text.frozen.words import stem

CONSTANT = 6
WORDS = {"the", "a", "dog"}
PATTERN = re.compile("c")
WEIGHTS = np.arange(2000) * 7
LOCK = threading.Lock()
MEMO = {}

@dataclass
class Options:
    size: int = 8

OPTIONS = Options()

@functools.lru_cache
def helper(default=9):
    return default + 10

def scaled(factor):
    return lambda value: factor * value

double = scaled(11)

class Mine(Base):
    def __init__(self, extra=0):
        self.extra = extra

    def columns(self):
        return ["mine"]

    def compute(self, pairs):
        from .late import late

        with LOCK:
            MEMO[len(MEMO)] = stem("cats")
        terms = [self.offset, self.bias, late(), mine.deep.tools.tool(), CONSTANT, helper()]
        terms += [numbers_of_mine.TABLE["weight"][0], WEIGHTS[1000], OPTIONS.size, double(1)]
        terms += [self.extra, 12, "cat" in WORDS, len(PATTERN.findall("a cat"))]
        return np.full((len(pairs), 1), float(sum(terms)))
""",
}


def forget():
    for name in [name for name in sys.modules if name.split(".")[0] in ("mine", "numbers_of_mine")]:
        del sys.modules[name]
    importlib.invalidate_caches()


@pytest.fixture
def project(tmp_path, monkeypatch, empty_cache):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    # Python takes an edit within the second that keeps a file's size for no edit.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    yield
    forget()


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def imported():
    forget()
    return importlib.import_module("mine.group")


def value(group, executor=None):
    return Extractor(executor=executor).extract({"mine": group}, PAIRS)["mine"].item()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("mine/group.py", "self.extra, 12", "self.extra, 13"),
        ("mine/group.py", "CONSTANT = 6", "CONSTANT = 7"),
        ("mine/group.py", '"dog"', '"cat"'),
        ("mine/group.py", 'compile("c")', 'compile("a")'),
        ("mine/group.py", "* 7", "* 8"),
        ("mine/group.py", "Options()", "Options(9)"),
        ("mine/group.py", "default=9", "default=8"),
        ("mine/group.py", "default + 10", "default - 10"),
        ("mine/group.py", "scaled(11)", "scaled(12)"),
        ("mine/base.py", "offset = 1", "offset = 2"),
        ("mine/base.py", "return 2", "return 3"),
        ("mine/late.py", "3", "4"),
        ("mine/deep/tools.py", "4", "5"),
        ("numbers_of_mine.py", "5", "6"),
    ],
)
def test_any_edit_gives_the_new_values(project, file, old, new):
    before = value(imported().Mine())
    edit(file, old, new)
    group = imported().Mine()
    assert value(group) == group.transform(PAIRS).item() != before


def test_unchanged_code_is_not_run_again_though_it_fills_a_table_or_gains_a_comment(project):
    module = imported()
    assert value(module.Mine()) == value(module.Mine())
    assert len(module.MEMO) == 1
    edit("mine/group.py", "CONSTANT = 6", "# A remark.\nCONSTANT = 6")
    module = imported()
    value(module.Mine())
    assert module.MEMO == {}


def test_the_digest_is_the_same_in_another_process(project):
    script = (
        "import mine.group, sts.features.identity as i; print(i.code_digest(mine.group.Mine()))"
    )
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | paths)
    assert printed.decode().strip() == code_digest(imported().Mine())


def test_changes_in_memory_count(project):
    module = imported()
    group = module.Mine()
    before = value(group)
    module.numbers_of_mine.TABLE["weight"][0] += 1
    assert value(group) == before + 1
    group.offset += 1
    assert value(group) == before + 2


def test_code_that_is_edited_but_not_imported_again_is_not_stored_as_the_new_code(project):
    group = imported().Mine()
    edit("numbers_of_mine.py", "5", "6")
    assert value(group) + 1 == value(imported().Mine())


def test_workers_that_hold_the_earlier_code_hand_the_work_back(project, caplog):
    module = imported()
    before = value(module.Mine(), Processes(1))
    assert (module.MEMO, caplog.messages) == ({}, [])
    edit("mine/late.py", "3", "4")
    assert value(imported().Mine(), Processes(1)) == before + 1
    assert "computed here" in caplog.text


CELL = """
import Stemmer
from sts.features import FeatureGroup

def measure(word):
    return len(STEMMER.stemWord(word)) if STEMMER else WEIGHT

class Mine(FeatureGroup):
    def columns(self):
        return ["mine"]

    def compute(self, pairs):
        return [[measure("running")] for _ in pairs]
"""


@pytest.mark.parametrize("start", [{"__name__": "__main__"}, {}])
def test_a_notebooks_class_follows_the_cells_that_are_run(empty_cache, start):
    namespace = dict(start)
    exec(f"{CELL}\nSTEMMER = None\ngroup = Mine()", namespace)
    for cell, expected in [
        ("WEIGHT = 1", 1),
        ("WEIGHT = 2", 2),
        ("STEMMER = Stemmer.Stemmer('english')", 3),  # This object cannot be looked into.
        ("STEMMER = Stemmer.Stemmer('french')", 7),
        ("def measure(word): return 8", 8),
    ]:
        exec(cell, namespace)
        assert value(namespace["group"]) == expected
    digest = code_digest(namespace["group"])
    exec("unrelated = 1", namespace)
    assert code_digest(namespace["group"]) == digest


def test_an_object_that_cannot_be_looked_into_counts_by_the_source_that_made_it(project):
    def write(file, text):
        Path(file).write_text(text)
        os.utime(file, (0, 0))  # It was written before this process started.

    write("mine/group.py", f"from .late import NAME\n{CELL}\nSTEMMER = Stemmer.Stemmer(NAME)")
    write("mine/late.py", "NAME = 'english'")
    assert value(imported().Mine()) == 3
    assert code_digest(imported().Mine()) == code_digest(imported().Mine())
    earlier = imported().Mine()
    edit("mine/late.py", "english", "french")
    assert value(earlier) == 3
    write("mine/late.py", "NAME = 'french'")
    assert value(imported().Mine()) == 7


def test_a_helper_that_a_notebooks_class_imports_as_it_runs_counts(project):
    namespace = {"__name__": "__main__"}
    exec(f"{CELL}\ndef measure(word):\n from mine import late\n return late.late()", namespace)
    assert value(namespace["Mine"]()) == 3
    edit("mine/late.py", "3", "4")
    assert value(namespace["Mine"]()) == 3  # Python still holds the earlier module.
    forget()
    assert value(namespace["Mine"]()) == 4


def test_a_function_that_is_edited_but_not_imported_again_is_not_stored_as_the_new_one(project):
    group = imported().Mine()
    edit("mine/base.py", "return 2", "return 3")
    assert value(group) + 1 == value(imported().Mine())


def test_workers_take_a_notebooks_class(empty_cache, caplog):
    namespace = {"__name__": "__main__", "os": os}
    exec(f"{CELL}\ndef measure(word): return os.getpid()", namespace)
    assert value(namespace["Mine"](), Processes(1)) != os.getpid()
    assert caplog.messages == []


def test_a_model_that_is_fitted_again_in_a_notebook_counts(empty_cache):
    namespace = {"__name__": "__main__", "MODEL": DummyRegressor()}
    exec(f"{CELL}\ndef measure(word): return MODEL.predict([word])[0]", namespace)
    for target in (1, 2):
        namespace["MODEL"].fit([[0]], [target])
        assert value(namespace["Mine"]()) == target


def test_built_in_groups_are_known_by_their_kind_alone():
    assert [code_digest(find_class(kind, FeatureGroup, "")()) for kind in GROUPS] == [None] * len(
        GROUPS
    )
    assert "sts." not in str(group_identity(Rouge()))

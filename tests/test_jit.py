import ast
from pathlib import Path

import numba
import pytest

import sts
from sts.jit import kernel


@pytest.fixture
def function(tmp_path, monkeypatch):
    """Numba can write neither beside its source nor at home, as files stand in the folders' way."""
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    source = tmp_path / "doubling.py"
    source.write_text("def double(number):\n    return 2 * number\n")
    namespace = {"__name__": "doubling"}
    exec(compile(source.read_text(), source, "exec"), namespace)
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(namespace["double"], cache=True)
    return namespace["double"]


def test_compiled_code_goes_to_the_cache_if_nowhere_else(function, empty_cache):
    assert kernel()(function)(21) == 42
    assert list(empty_cache.glob("numba/*/*.nbc"))


def test_a_kernel_runs_with_no_place_for_its_code(function, empty_cache):
    empty_cache.touch()
    assert kernel()(function)(21) == 42


def test_no_kernel_asks_numba_for_a_cache_directly():
    direct = [
        path.name
        for path in Path(sts.__file__).parent.rglob("*.py")
        if "njit" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.keyword) and node.arg == "cache"
    ]
    assert set(direct) == {"jit.py"}

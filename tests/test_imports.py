import sys
from importlib import import_module

import pytest

from sts.support.imports import hidden, postponed


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("print('imported')\nVALUE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    yield "slow_to_import"
    del sys.modules["slow_to_import"]


def test_a_module_is_hidden_only_in_the_block_and_only_if_not_yet_imported(module):
    with hidden(module), pytest.raises(ImportError):
        import_module(module)
    imported = import_module(module)
    with hidden(module):
        assert import_module(module) is imported


def test_a_postponed_module_is_imported_by_its_first_use(module, capsys):
    with postponed(module):
        stand_in = import_module(module)
        assert capsys.readouterr().out == ""
        assert stand_in.VALUE == 1
    assert import_module(module).VALUE == 1
    assert capsys.readouterr().out == "imported\n"

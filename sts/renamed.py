"""The one table from names that a release offered to the present ones.

It serves stored models, runs and studies, users' config files, and old imports. When a public class
or function moves, add a row here, and correct any row that points at its former place.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

RENAMED: dict[str, str] = {}


def present_name(name: str) -> str:
    """Return the dotted name that something has now, given any that it has had."""
    return RENAMED.get(name, name)


def first_name(name: str) -> str:
    """Return the dotted name under which something was first released, given its present one."""
    return next((old for old, present in RENAMED.items() if present == name), name)


def moved_from(module: str) -> Callable[[str], Any]:
    """Return a module-level `__getattr__` that finds what has moved out of `module`."""

    def find(name: str) -> Any:
        rows = [old for old in (f"{module}.{name}",) if old in RENAMED]
        # What the table does not list has usually gone along with what it does.
        rows = rows or [old for old in RENAMED if old.rpartition(".")[0] == module]
        for old in () if name.startswith("__") else rows:
            home = import_module(RENAMED[old].rpartition(".")[0])
            if hasattr(home, name):
                return getattr(home, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldModules:
    """Imports a module that no longer exists. Python asks it only after finding no such file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if any(old.startswith(f"{name}.") for old in RENAMED):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__)


def serve_old_imports() -> None:
    """Make the modules that the table names importable."""
    sys.meta_path.append(_OldModules())

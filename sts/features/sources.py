"""Collects a user's source files by following their import statements. It runs none of them."""

import ast
import sys
import sysconfig
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from sts.features import IMPORTED_AT

_parse = lru_cache(maxsize=256)(ast.parse)


class Sources:
    """Holds the user's files that some code depends on, and the libraries that they import.

    Args:
        modules: Modules that count as the user's even if they are installed among the libraries.
    """

    def __init__(self, modules: Collection[str]) -> None:
        self.files: set[str] = set()
        self._own = {name if name.startswith("sts.") else name.split(".")[0] for name in modules}
        self._own.discard("builtins")  # The module of a class that `exec` made.
        self._is_installed = cache(_is_installed)
        self._libraries: set[str] = set()
        self._late: set[str] = set()

    def is_own(self, module: str) -> bool:
        """Return whether a module is the user's, and not a library's or Python's."""
        package = module.partition(".")[0]
        return not self._own.isdisjoint((module, package)) or not self._is_installed(package)

    def add(self, namespace: dict[str, Any]) -> None:
        """Add the file of the module with these globals, and all that it imports."""
        if namespace.get("__file__") or "__path__" not in namespace:
            self._add_file(namespace.get("__file__") or "", namespace.get("__package__"))

    def add_possible_imports(self, names: Collection[str]) -> None:
        """Add the user's modules among the names that a function without source uses."""
        for name in filter(self.is_own, filter(None, names)):
            self._add_import(name, names, is_late=True)

    def texts(self) -> list[str]:
        """Return the source of each file without its comments, and the libraries' versions."""
        sources = (ast.unparse(parse(file)) for file in self.files if _is_source(file))
        return sorted([*sources, *self._libraries])

    def outdated_late_imports(self) -> list[ModuleType]:
        """Return the loaded modules that functions import, if their files were edited lately."""
        loaded = [sys.modules[name] for name in sorted(self._late) if name in sys.modules]
        return [each for each in loaded if not is_unedited(each.__file__ or "")]

    def _add_file(self, file: str, package: str | None, *, is_late: bool = False) -> None:
        if file in self.files:
            return
        self.files.add(file)
        for node in ast.walk(parse(file)) if _is_source(file) else ():
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self._add_import(alias.name, (), is_late or node.col_offset > 0)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    members = [alias.name for alias in node.names]
                    self._add_import(module, members, is_late or node.col_offset > 0)

    def _add_import(self, module: str, members: Iterable[str], is_late: bool) -> None:
        if not self.is_own(module):
            self._libraries.add(library_of(module))
            return
        for name in (module, *(f"{module}.{member}" for member in members)):
            if file := _file_of(name):
                if is_late:
                    self._late.add(name)
                package = name if file.stem == "__init__" else name.rpartition(".")[0]
                self._add_file(str(file), package, is_late=is_late)


def parse(file: str) -> ast.Module:
    """Return the syntax tree of a file as it is now."""
    tree: ast.Module = _parse(Path(file).read_bytes())
    return tree


def is_unedited(file: str) -> bool:
    """Return whether a source file is older than this process, and so matches what is in memory."""
    return _is_source(file) and Path(file).stat().st_mtime <= IMPORTED_AT


@cache
def library_of(module: str) -> str:
    """Return the name and version of a module's library. Ours has none, as groups have theirs."""
    package = module.partition(".")[0]
    with suppress(metadata.PackageNotFoundError):
        return package if package == "sts" else f"{package} {metadata.version(package)}"
    return package


def _is_source(file: str) -> bool:
    return file.endswith(".py") and Path(file).is_file()


def _file_of(module: str) -> Path | None:
    """Return a module's file, without importing the packages that hold it."""
    package, *parts = module.split(".")
    with suppress(ValueError):  # The module was made in memory.
        if spec := find_spec(package):
            if not parts:
                return Path(spec.origin) if spec.origin else None
            places = [Path(folder, *parts) for folder in spec.submodule_search_locations or ()]
            files = (f for each in places for f in (each / "__init__.py", Path(f"{each}.py")))
            return next(filter(Path.is_file, files), None)
    return None


def _is_installed(package: str) -> bool:
    """Return whether a top-level package is sts, a part of Python or an installed library."""
    if package in ("sts", "__main__"):
        return package == "sts"
    try:
        spec = find_spec(package)
    except ValueError:  # The module was made in memory.
        return False
    place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    return isinstance(place, str) and (
        place in ("built-in", "frozen")
        or place.startswith(sysconfig.get_path("stdlib"))
        or not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)
    )

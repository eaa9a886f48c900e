"""Computes a digest of a user's code, and of all the code and constants of theirs that it names.

It is read from the objects in memory and not from files: a notebook's classes have no file, and a
file may have been edited since it was imported.
"""

import copyreg
import dis
import hashlib
import re
import sys
import sysconfig
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from sts.cache import BoundedCache
from sts.features import IMPORTED_AT
from sts.features.group import FeatureGroup

_ATOMS = (type(None), bool, int, float, complex, str)
# Objects of other libraries, such as a parser, hold addresses that differ from process to process.
_PLAIN_DATA = sys.stdlib_module_names | {"sts", "numpy", "pandas", "scipy"}
# Python and scikit-learn add such members to a class.
_GENERATED = re.compile(r"__|_abc_|set_\w+_request$")
_HEAP_TYPE = 1 << 9  # The flag of classes that are made as the program runs.

# Holds each object that cannot be read by its id, which is thus never reused, with a token.
_tokens: dict[int, tuple[object, str]] = {}


class CodeReader:
    """Computes the digest of Python objects, following references through the user's own code.

    Args:
        classes: The user's classes. Their packages are read even if installed among the libraries.
    """

    def __init__(self, classes: Iterable[type]) -> None:
        modules = {cls.__module__ for cls in classes} - {"builtins"}
        self._own = {name if name.startswith("sts.") else name.split(".")[0] for name in modules}
        self._is_installed = cache(_is_installed)
        self._known: dict[int, tuple[object, str]] = {}
        self._depth = 0
        self._namespaces: list[dict[str, Any]] = []
        self._opaque: list[object] = []
        self._reads_all = False

    def digest(self, root: object) -> str:
        """Return a digest that is the same in every process while nothing is edited."""
        digest = self._read(root)
        if not self._opaque:
            return digest
        # An opaque object counts by the source that made it.
        if sources := self._sources():
            return _sha256([digest, *sources])
        # Without that, it counts by its state or else its identity, which hold in this process.
        self._known, self._opaque, self._reads_all = {}, [], True
        digest = self._read(root)
        tokens = [_tokens.setdefault(id(each), (each, uuid.uuid4().hex)) for each in self._opaque]
        return _sha256([digest, *(token for _, token in tokens)])

    def _sources(self) -> list[str] | None:
        """Return digests of the files that were read from and all that they import, if reliable."""
        digests = {}
        for namespace in self._namespaces:
            file = Path(namespace.get("__file__") or "")
            if file in digests:
                continue
            if file.suffix != ".py" or not file.is_file() or file.stat().st_mtime > IMPORTED_AT:
                return None
            code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
            digests[file] = self._read(code)
            for name, members, level in _import_statements(code):
                with suppress(ImportError):
                    name = resolve_name("." * level + name, namespace.get("__package__"))
                for each in (name, *(f"{name}.{member}" for member in members)):
                    if getattr(sys.modules.get(each), "__file__", None) and self._is_own(each):
                        self._namespaces.append(vars(sys.modules[each]))
        return sorted(digests.values())

    def _read(self, value: Any) -> str:
        if type(value) in _ATOMS:
            return repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._known:
            # Until it is read, this stands for the value wherever it refers to itself.
            self._known[id(value)] = value, f"cycle {self._depth}"
            self._depth += 1
            digests = list(map(self._read, self._parts(value)))
            self._depth -= 1
            if type(value) in (set, frozenset):
                digests.sort()
            self._known[id(value)] = value, _sha256([type(value).__name__, *digests])
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterable[object]:
        """Return the objects that make up a value."""
        kind = type(value)
        if kind in (tuple, list, set, frozenset):
            return value
        if kind in (dict, MappingProxyType):
            return [part for item in value.items() for part in item]
        if kind is CodeType:
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            code = value.co_code, value.co_exceptiontable, value.co_freevars
            return *arguments, *code, value.co_consts, value.co_names
        if kind is FunctionType:
            return self._function_parts(value)
        if issubclass(kind, type):
            return self._class_parts(value)
        if issubclass(kind, ModuleType):
            return self._module_parts(value)
        if kind in (staticmethod, classmethod):
            return (value.__func__,)
        if kind is property:
            return value.fget, value.fset
        if kind is cached_property:
            return (value.func,)
        if kind is BoundedCache:
            return (value.compute,)
        if kind.__module__ == "_thread":  # A lock decides no value.
            return ()
        return self._object_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterable[object]:
        namespace, cells = function.__globals__, []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is still empty.
                cells.append(cell.cell_contents)
        module = namespace.get("__name__") or "__main__"
        if not self._is_own(module):  # It may wrap a function of the user's.
            return _library(module), function.__code__.co_name, cells
        self._namespaces.append(namespace)
        codes = list(_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        if {"globals", "eval"}.intersection(names):
            names = sorted(name for name in namespace if not name.startswith("__"))
        used = [namespace[name] for name in names if name in namespace and name[:2] != "__"]
        used += [each for code in codes for each in self._imports(code, namespace)]
        for each in used:  # The list grows by the submodules that the code may reach.
            if isinstance(each, ModuleType) and self._is_own(each.__name__):
                used += [vars(each)[name] for name in names if _is_submodule(each, name)]
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__code__, defaults, cells, vars(function), used

    def _imports(self, code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
        """Yield the user's modules that a function imports as it runs, and libraries' versions."""
        for name, members, level in _import_statements(code):
            if level or self._is_own(name):
                with suppress(ImportError):
                    yield __import__(name, namespace, None, members, level)
            else:
                yield _library(name)

    def _class_parts(self, cls: type) -> Iterable[object]:
        if not self._is_own(cls.__module__) and is_importable(cls):
            version = cls.version if issubclass(cls, FeatureGroup) else None
            return _library(cls.__module__), cls.__qualname__, version
        members = {
            name: member
            for name, member in sorted(vars(cls).items())
            if isinstance(member, FunctionType) or not _GENERATED.match(name)
        }
        return cls.__qualname__, cls.__bases__, members

    def _module_parts(self, module: ModuleType) -> Iterable[object]:
        if not self._is_own(module.__name__):
            return module.__name__, _library(module.__name__)
        self._namespaces += [vars(module)] if getattr(module, "__file__", None) else []
        names = [n for n in sorted(vars(module)) if n[:2] != "__" and not _is_submodule(module, n)]
        return ({name: vars(module)[name] for name in names},)

    def _object_parts(self, value: Any) -> Iterable[object]:
        """Return what pickle would store of an object, or the function that a library wraps."""
        kind = type(value)
        is_own = bool(kind.__flags__ & _HEAP_TYPE) and self._is_own(kind.__module__)
        if not is_own and "__wrapped__" in getattr(value, "__dict__", ()):
            return kind, value.__wrapped__
        with suppress(Exception):  # Objects refuse to be pickled with errors of all kinds.
            reduce = copyreg.dispatch_table.get(kind)
            reduced = reduce(value) if reduce else value.__reduce_ex__(4)
            if isinstance(reduced, str):  # It is the name of something like a compiled function.
                module = getattr(value, "__module__", None) or kind.__module__
                if not self._is_own(module):
                    return _library(module), reduced
            elif self._reads_all or is_own or kind.__module__.partition(".")[0] in _PLAIN_DATA:
                return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]
        self._opaque.append(value)
        return kind, getattr(value, "__dict__", None) if is_own or self._reads_all else None

    def _is_own(self, module: str) -> bool:
        package = module.partition(".")[0]
        return not self._own.isdisjoint((module, package)) or not self._is_installed(package)


def _sha256(parts: list[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _import_statements(code: CodeType) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """Yield the module, the names that are taken from it and the count of leading dots of each."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            yield step.argval, members.argval or (), level.argval


def _is_submodule(module: ModuleType, name: str) -> bool:
    member = vars(module).get(name)
    return isinstance(member, ModuleType) and member.__name__ == f"{module.__name__}.{name}"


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


@cache
def _library(module: str) -> str:
    """Return the name and version of a module's library. Ours has none, as groups have theirs."""
    package = module.partition(".")[0]
    with suppress(metadata.PackageNotFoundError):
        return package if package == "sts" else f"{package} {metadata.version(package)}"
    return package


def is_importable(cls: type) -> bool:
    """Return whether a class can be found under its own name."""
    return getattr(sys.modules.get(cls.__module__), cls.__qualname__, None) is cls

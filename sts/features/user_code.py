"""Computes a digest of a user's code: its source files, and the variables that it uses.

The source covers every module of the user's that the code imports, however indirectly. Variables
are pickled, since they can be set from arguments or changed in memory. So are functions that have
no source, such as those of a notebook.
"""

import copyreg
import hashlib
import io
import pickle
import re
import sys
import uuid
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from sts.cache import BoundedCache
from sts.features.group import FeatureGroup
from sts.features.sources import Sources, is_unedited, library_of, parse

# Objects of other libraries, such as a parser, hold addresses that differ from process to process.
_PLAIN_DATA = sys.stdlib_module_names | {"sts", "numpy", "pandas", "scipy"}
# Python and scikit-learn add such members to a class.
_GENERATED = re.compile(r"__|_abc_|set_\w+_request$")


def source_digest(value: object, modules: Collection[str] = ()) -> str:
    """Return a digest of an object and of the user's code behind it, which any edit changes.

    Args:
        value: A function, a class, or anything that holds them.
        modules: Modules that count as the user's even if they are installed among the libraries.
    """
    try:
        found = _Pickler(value, Sources(modules), trusts_source=True)
        if found.has_skipped and not all(map(is_unedited, found.sources.files)):
            found = _Pickler(value, Sources(modules), trusts_source=False)
        # A module that a function imports as it runs may be in memory in an earlier version.
        found.dump(found.sources.outdated_late_imports())
        found.dump(found.sources.texts())
    except Exception:  # Pickling fails with errors of all kinds. Such code counts as changed.
        return uuid.uuid4().hex
    return hashlib.sha256(found.output.getvalue()).hexdigest()


def is_importable(cls: type) -> bool:
    """Return whether a class can be found under its own name."""
    return getattr(sys.modules.get(cls.__module__), cls.__qualname__, None) is cls


class _Pickler(pickle.Pickler):
    """Pickles a value alike in every process, and adds the user's files to `sources` on the way.

    With `trusts_source` it skips objects of other libraries, for which the source then stands.
    """

    def __init__(self, value: object, sources: Sources, *, trusts_source: bool) -> None:
        self.output, self.sources, self.has_skipped = io.BytesIO(), sources, False
        self._trusts_source, self._scripts = trusts_source, list[dict[str, Any]]()
        super().__init__(self.output, protocol=4)
        self.dump(value)
        # A script counts whole only if it must, since most of it is about other things.
        for namespace in self._scripts if self.has_skipped else ():
            sources.add(namespace)

    def persistent_id(self, value: Any) -> object:
        """Hide what differs between processes: the order of sets, and which strings are shared."""
        if type(value) is str:
            return value.encode(errors="surrogatepass")
        return sorted(value, key=repr) if type(value) in (set, frozenset) else None

    def reducer_override(self, value: Any) -> Any:
        parts = None if value is list else self._parts(value)
        return NotImplemented if parts is None else (list, (), parts)

    def _parts(self, value: Any) -> object:
        """Return what to pickle in place of a value, or None to pickle it as usual."""
        kind = type(value)
        match value:
            case FunctionType():
                return self._function_parts(value)
            case type() if is_importable(value) and not self.sources.is_own(value.__module__):
                version = value.version if issubclass(value, FeatureGroup) else None
                return library_of(value.__module__), value.__qualname__, version
            case type():
                self._add(vars(sys.modules.get(value.__module__, sys)))
                members = sorted(vars(value).items())
                own = [(n, m) for n, m in members if callable(m) or not _GENERATED.match(n)]
                return value.__qualname__, value.__bases__, own
            case ModuleType() if self.sources.is_own(value.__name__):
                self._add(vars(value))
                return _variables(vars(value), sorted(vars(value).keys() - _submodules(value)))
            case ModuleType():
                return value.__name__, library_of(value.__name__)
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, value.co_varnames
            case MethodType():
                return value.__func__, value.__self__
            case property():
                return value.fget, value.fset
            case cached_property():
                return value.func
            case BoundedCache():
                return value.compute
            case MappingProxyType():
                return dict(value)
        if self.sources.is_own(kind.__module__) or kind in copyreg.dispatch_table:
            return None
        if kind.__module__ == "_thread":  # A lock decides no value.
            return ()
        if hasattr(value, "__wrapped__"):
            return kind, value.__wrapped__
        if self._trusts_source and not _is_plain_data(value):
            self.has_skipped = True
            return kind
        return None

    def _function_parts(self, function: FunctionType) -> object:
        namespace, code = function.__globals__, function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        if not self.sources.is_own(module := namespace.get("__name__") or "__main__"):
            return library_of(module), code.co_name, cells  # It may wrap a function of the user's.
        self._add(namespace)
        names = sorted({name for each in _nested(code) for name in each.co_names})
        body: object = None if module == "__main__" else _position_in_file(code)
        if body is None:
            body = code
            self.sources.add_possible_imports(names)
        used = _variables(namespace, sorted(namespace) if {"globals", "eval"} & {*names} else names)
        for each in used:  # The list grows by the submodules that the code may reach.
            if isinstance(each, ModuleType) and self.sources.is_own(each.__name__):
                used += _variables(vars(each), sorted(_submodules(each).intersection(names)))
        defaults = function.__defaults__, function.__kwdefaults__
        return module, body, defaults, cells, vars(function), used

    def _add(self, namespace: dict[str, Any]) -> None:
        if (module := namespace.get("__name__") or "__main__") == "__main__":
            self._scripts.append(namespace)
        elif self.sources.is_own(module):
            self.sources.add(namespace)


def _position_in_file(code: CodeType) -> int | None:
    """Return which of its file's functions this is, or None if the file is gone or was edited."""
    with suppress(OSError, SyntaxError, ValueError):
        compiled = compile(parse(code.co_filename), "", "exec", dont_inherit=True)
        return list(_nested(compiled)).index(code)
    return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _variables(namespace: dict[str, Any], names: list[str]) -> list[Any]:
    return [namespace[name] for name in names if name in namespace and not name.startswith("__")]


def _submodules(module: ModuleType) -> set[str]:
    return {name for name in vars(module) if f"{module.__name__}.{name}" in sys.modules}


def _is_plain_data(value: Any) -> bool:
    with suppress(TypeError):  # It cannot be pickled, like an open file.
        if type(value).__module__.partition(".")[0] in _PLAIN_DATA:
            return bool(value.__reduce_ex__(4))
    return False

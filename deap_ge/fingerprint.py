"""A digest of what a function computes with: its code, and the data that it can reach.

Two processes give the same digest for the same content. Installed libraries count by name, and
the user's own code by content, so editing a fitness function changes the digest.
"""

import copyreg
import functools
import hashlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator, MappingView
from contextlib import suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from .installed import is_installed

# The objects behind the functions of `random` and `numpy.random`, each under its own path.
GLOBAL_GENERATORS = {
    path: pkgutil.resolve_name(path) for path in ("random:_inst", "numpy.random.mtrand:_rand")
}

_ATOMS = (type(None), bool, int, float, complex, str, range, type(Ellipsis))


class Fingerprint:
    """The `digest` of a value, and the user's own `modules` that it draws on."""

    ignored_members: tuple[str, ...] = (
        *("__module__", "__firstlineno__", "__slotnames__", "__dataclass_fields__"),
        *("__doc__", "__annotations__"),
        *("__annotate_func__", "__annotations_cache__"),  # annotations, from Python 3.14
    )

    def __init__(self, value: object) -> None:
        self.modules: set[ModuleType] = set()
        # Holding each object keeps its id from being given to a later one.
        self._seen: dict[int, tuple[object, str]] = {}
        self.digest = self._digest(value)

    @property
    def reached(self) -> list[object]:
        """Every object that went into the digest."""
        return [value for value, _ in self._seen.values()]

    def _digest(self, value: object) -> str:
        if type(value) in _ATOMS:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = (value, self._while_open(value))
            parts = [self._kind(value), *self._parts(value)]
            self._seen[id(value)] = (value, short_hash(repr(parts).encode()))
        return self._seen[id(value)][1]

    def _while_open(self, value: object) -> str:
        """What stands for a value where it contains itself."""
        is_code = isinstance(value, type | FunctionType)
        return f"cycle {value.__qualname__ if is_code else type(value).__name__}"  # type: ignore[attr-defined]

    def _kind(self, value: object) -> str:
        return type(value).__name__

    def _each(self, values: Iterable[object]) -> list[str]:
        return [self._digest(value) for value in values]

    def _parts(self, value: Any) -> list[str]:
        if type(value) in (bytes, bytearray):
            return [short_hash(value)]
        if type(value) in (list, tuple):
            return self._each(value)
        if type(value) is dict:
            return self._each(value) + self._each(value.values())
        if isinstance(value, set | frozenset):
            return sorted(self._each(value))
        return self._each(self._contents(value))

    def _contents(self, value: Any) -> Iterable[object]:
        match value:
            case np.ndarray() if type(value) is np.ndarray:
                data = value.tolist() if value.dtype.hasobject else value.tobytes()
                return str(value.dtype), value.shape, data
            case Path():
                return [value.read_bytes() if value.is_file() else str(value)]
            case ModuleType():
                return self._module(value)
            case type():
                return self._class(value)
            case FunctionType():
                return self._function(value)
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, value.co_varnames
            case MethodType():
                return value.__func__, value.__self__
            case property():
                return [value.fget]
            case functools.cached_property():
                return [value.func]
        return self._object(value)

    def _object(self, value: Any) -> Iterable[object]:
        if any(value is generator for generator in GLOBAL_GENERATORS.values()):
            return []  # a run seeds them, so their state now says nothing
        if isinstance(value, MappingProxyType | MappingView | memoryview):
            return [dict(value) if isinstance(value, MappingProxyType) else list(value)]  # type: ignore[arg-type]
        # Compiled and cached functions, and static and class methods, wrap a plain function.
        if hasattr(value, "__wrapped__") and not self._is_users(type(value).__module__):
            return [value.__wrapped__, getattr(value, "targetoptions", None)]
        try:
            return pickled_form(value)
        except Exception:  # a lock, a connection, an open file or a function in C
            names = [getattr(value, name, None) for name in ("__name__", "name")]
            own = self._is_users(type(value).__module__) and getattr(value, "__dict__", None)
            return [type(value), own, *(name for name in names if isinstance(name, str))]

    def _is_users(self, module_name: str | None) -> bool:
        module = sys.modules.get(module_name or "")
        if module is None:
            return True
        if self._is_library(module):
            return False
        self.modules.add(module)
        return True

    def _is_library(self, module: ModuleType) -> bool:
        return is_installed(module)

    def _library_name(self, module_name: Any, qualified_name: str) -> list[object]:
        return [module_name, qualified_name]

    def _module(self, module: ModuleType) -> Iterable[object]:
        if not self._is_users(module.__name__):
            return [module.__name__]
        return [item for item in vars(module).items() if not item[0].startswith("__")]

    def _class(self, cls: type) -> Iterable[object]:
        # DEAP's creator makes the user's classes in a module of its own.
        if cls.__module__ != "deap.creator" and not self._is_users(cls.__module__):
            return self._library_name(cls.__module__, cls.__qualname__)
        return cls.__name__, cls.__bases__, sorted(self._members(cls), key=lambda item: item[0])

    def _members(self, cls: type) -> list[tuple[str, Any]]:
        return [item for item in vars(cls).items() if item[0] not in self.ignored_members]

    def _function(self, function: FunctionType) -> Iterable[object]:
        # A decorator copies `__module__` from what it wraps; the globals tell whose code this is.
        home, code = function.__globals__.get("__name__"), function.__code__
        bound = self._bound(function)
        if not self._is_users(home):
            made_by_a_call = [code, bound] if "<" in code.co_qualname else []
            return *self._library_name(home, code.co_qualname), *made_by_a_call
        return code, bound, self._globals(function, set(names_in(code)))

    def _bound(self, function: FunctionType) -> list[object]:
        cells = list(map(cell_value, function.__closure__ or ()))
        return [function.__defaults__, function.__kwdefaults__, cells, vars(function)]

    def _globals(self, function: FunctionType, names: set[str]) -> dict[str, Any]:
        scope = function.__globals__
        return {name: scope[name] for name in sorted(names & scope.keys())}


def short_hash(data: bytes | bytearray) -> str:
    """96 bits of SHA-256, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()[:24]


def cell_value(cell: CellType) -> object:
    """What a closure holds in a cell; None if that is not yet filled."""
    with suppress(ValueError):
        return cell.cell_contents
    return None


def code_in(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_in(constant)


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code mentions."""
    return (name for part in code_in(code) for name in part.co_names)


def uncached(kind: type, state: dict[Any, Any]) -> dict[Any, Any]:
    """An object's attributes, less those that it has cached since it was made."""
    return {
        name: item
        for name, item in state.items()
        if not isinstance(getattr(kind, str(name), None), functools.cached_property)
    }


def pickled_form(value: Any) -> list[object]:
    """An object's class, and what pickle would keep of it that is not cached."""
    kind = type(value)
    reduce: Any = copyreg.dispatch_table.get(kind)
    form = reduce(value) if reduce else value.__reduce_ex__(4)
    if isinstance(form, str):
        return [kind, form]
    parts = [list(part) if isinstance(part, Iterator) else part for part in form]
    if kind is functools.partial and not vars(value):
        parts[2] = (*parts[2][:3], None)  # as it is until something looks at its attributes
    if len(parts) > 2 and type(parts[2]) is dict:
        parts[2] = uncached(kind, parts[2])
    return [kind, *parts]

"""A digest of what a function computes with: its code, and the data that it can reach.

Two processes give the same digest for the same content. Installed libraries count by name and
the user's own code by content, so that editing a fitness function makes a new experiment.
"""

import copyreg
import functools
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_OUR_PACKAGES = ("deap_ge", "stacking")
_ATOMS = (type(None), bool, int, float, complex, str, range, type(Ellipsis))
_CLASS_BOOKKEEPING = ("__module__", "__firstlineno__", "__slotnames__", "__dataclass_fields__")


class Fingerprint:
    """The `digest` of a value, and the user's own `modules` that it draws on."""

    def __init__(self, value: object) -> None:
        self.modules: set[ModuleType] = set()
        # Holding each object keeps its id from being given to a later one.
        self._seen: dict[int, tuple[object, str]] = {}
        self.digest = self._digest(value)

    def _digest(self, value: object) -> str:
        if type(value) in _ATOMS:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = (value, f"cycle {len(self._seen)}")
            parts = [type(value).__name__, *self._parts(value)]
            self._seen[id(value)] = (value, _hash(repr(parts).encode()))
        return self._seen[id(value)][1]

    def _each(self, values: Iterable[object]) -> list[str]:
        return [self._digest(value) for value in values]

    def _parts(self, value: Any) -> list[str]:
        if type(value) in (bytes, bytearray):
            return [_hash(value)]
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
        # Compiled and cached functions, and static and class methods, wrap a plain function.
        if hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        return _pickled_form(value)

    def _is_users(self, module_name: str | None) -> bool:
        module = sys.modules.get(module_name or "")
        if module is None:
            return True
        if _is_installed(module):
            return False
        self.modules.add(module)
        return True

    def _module(self, module: ModuleType) -> Iterable[object]:
        if not self._is_users(module.__name__):
            return [module.__name__]
        return [item for item in vars(module).items() if not item[0].startswith("__")]

    def _class(self, cls: type) -> Iterable[object]:
        # DEAP's creator makes the user's classes in a module of its own.
        if cls.__module__ != "deap.creator" and not self._is_users(cls.__module__):
            return cls.__module__, cls.__qualname__
        members = [item for item in vars(cls).items() if item[0] not in _CLASS_BOOKKEEPING]
        return cls.__name__, cls.__bases__, sorted(members, key=lambda item: item[0])

    def _function(self, function: FunctionType) -> Iterable[object]:
        # A decorator copies `__module__` from what it wraps; the globals tell whose code this is.
        home = function.__globals__.get("__name__")
        code = function.__code__
        bound = [function.__defaults__, function.__kwdefaults__, _closure(function)]
        if not self._is_users(home):
            return home, code.co_qualname, *([code, bound] if "<" in code.co_qualname else [])
        names = sorted(set(_names(code)) & function.__globals__.keys())
        return code, bound, {name: function.__globals__[name] for name in names}


def _hash(data: bytes | bytearray) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _closure(function: FunctionType) -> list[object]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _pickled_form(value: Any) -> list[object]:
    """What pickle would keep of an object, less what the object has cached since it was made."""
    kind = type(value)
    try:
        reduce: Any = copyreg.dispatch_table.get(kind)
        form = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:  # a lock, a connection: nothing in it settles a result
        return [kind]
    if isinstance(form, str):
        return [kind, form]
    parts = [list(part) if isinstance(part, Iterator) else part for part in form]
    if len(parts) > 2 and type(parts[2]) is dict:
        parts[2] = {
            name: item
            for name, item in parts[2].items()
            if not isinstance(getattr(kind, str(name), None), functools.cached_property)
        }
    return [kind, *parts]


def _is_installed(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    if package == "__main__":
        return False
    if package in _OUR_PACKAGES or package in sys.stdlib_module_names:
        return True
    file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", [])), "")
    return bool(file.startswith(_library_folders()))


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return (sysconfig.get_path("platlib"), site.getusersitepackages(), *site.getsitepackages())

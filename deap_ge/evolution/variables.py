"""The identity of a fitness, variable by variable."""

import functools
import random
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from deap import base

from ..fingerprint import GLOBAL_GENERATORS, cell_value
from .identity import Identity

CODE = "code"

_MAX_VARIABLES = 1000


class _Variable(NamedTuple):
    name: str
    value: Any


class Variables(Identity):
    """An identity with a digest of its own for each global, closed-over variable and attribute.

    Attributes:
        parts: The digests by name. All that is not a variable is under `CODE`.
        generators: The names of those that are random generators of the user's own.
    """

    def __init__(self, value: object, grammar: Any = None) -> None:
        self.parts: dict[str, str] = {}
        self.generators: list[str] = []
        self._in_a_container = False
        super().__init__(value, grammar)
        self.parts[CODE] = self.digest

    def _digest(self, value: object) -> str:
        if not isinstance(value, _Variable):
            return super()._digest(value)
        if self._in_a_container or len(self.parts) >= _MAX_VARIABLES:
            return self._digest(value.value)
        name = value.name
        while name in self.parts:
            name += "'"
        self.parts[name] = ""
        if _is_own_generator(value.value):
            self.generators.append(name)
        self._in_a_container = isinstance(value.value, Collection)
        self.parts[name] = Identity(self._digest(value.value)).digest
        self._in_a_container = False
        return name

    def _globals(self, function: FunctionType, names: set[str]) -> dict[str, Any]:
        return _variables("", super()._globals(function, names))

    def _bound(self, function: FunctionType) -> list[object]:
        closure = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        cells = {name: cell_value(cell) for name, cell in closure}
        defaults = {f"default {i}": each for i, each in enumerate(function.__defaults__ or ())}
        named = cells | defaults | (function.__kwdefaults__ or {}) | vars(function)
        return [_variables(f"{function.__code__.co_name}'s ", named)]

    def _members(self, cls: type) -> list[tuple[str, Any]]:
        return list(_variables(f"{cls.__name__}.", dict(super()._members(cls))).items())

    def _module(self, module: Any) -> Iterable[object]:
        members: Any = list(super()._module(module))
        if members == [module.__name__]:
            return [module.__name__]
        return [_variables(f"{module.__name__}.", dict(members))]

    def _object(self, value: Any) -> Iterable[object]:
        if isinstance(value, base.Toolbox):  # its other aliases may change between runs
            return [getattr(value, "setup", None)]
        if type(value) is functools.partial:
            arguments = {f"argument {i}": each for i, each in enumerate(value.args)}
            return value.func, _variables("its ", arguments | value.keywords)
        form = super()._object(value)
        if not self._is_users(type(value).__module__) and type(value).__name__ != "SimpleNamespace":
            return form
        prefix = f"{type(value).__name__}."
        return [_variables(prefix, part) if type(part) is dict else part for part in form]


def _variables(prefix: str, values: Mapping[Any, Any]) -> dict[str, Any]:
    """Data as variables. Code stays a part of the code."""
    return {
        name: value if _is_code(value) else _Variable(f"{prefix}{name}", value)
        for name, value in values.items()
    }


def _is_code(value: Any) -> bool:
    return isinstance(value, type | FunctionType | ModuleType) or hasattr(type(value), "__get__")


def _is_own_generator(value: Any) -> bool:
    is_global = any(value is generator for generator in GLOBAL_GENERATORS.values())
    kinds = random.Random | np.random.Generator | np.random.RandomState
    return isinstance(value, kinds) and not is_global and not isinstance(value, random.SystemRandom)

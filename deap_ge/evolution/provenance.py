"""Which run a checkpoint belongs to.

A fitness is known by its code and its data, each variable apart. A variable that the run itself
changes, such as a count of calls, a memo or a log file, is no part of what it is.
"""

import dataclasses
import functools
import random
import time
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ..contracts import Problem, Representation, Run, Toolbox
from ..contracts.aliases import built_in
from .identity import Identity, stated_identity

_CODE = "code"  # the part that is all but the variables
_MAX_VARIABLES = 1000
_QUICK_SECONDS = 0.02  # a fingerprint that takes longer is taken again only at the end


class Provenance:
    """What a run was given, as a checkpoint's header records it."""

    def __init__(self, run: Run, size: int) -> None:
        setup = self._setup = run.setup
        problem = setup.problem
        name = getattr(problem, "__name__", type(problem).__name__)
        self._settings = {
            "representation": setup.representation.identity,
            "problem": problem.identity if isinstance(problem, Problem) else name,
            "preset": setup.preset,
            "weights": list(setup.weights),
            "population": int(size),
        }
        # A function in the place of one of these is a part of the fitness.
        aliases = (getattr(run.toolbox, name) for name in ("express", "evaluate"))
        own = [alias for alias in aliases if built_in(alias) is None]
        grammar = getattr(setup.representation, "grammar", None)
        self._subjects = {
            "representation": _Subject(setup.representation, None, None),
            "problem": _Subject((problem, *own) if own else problem, setup.identity, grammar),
        }

    def header(self, is_last: bool) -> dict[str, Any]:
        """The `settings` that a resumed run must match, and the `digests` of what it must have."""
        digests = {name: subject.digests(is_last) for name, subject in self._subjects.items()}
        return {"settings": self._settings, "digests": digests}

    def difference(self, header: dict[str, Any], seed: int | None) -> str | None:
        """How the saved run is another, in words that follow "a run whose"; None if it is not."""
        saved = header["settings"] | {"seed": header["seed"]}
        now = self._settings | ({} if seed is None else {"seed": seed})
        if header["version"] == 1:
            representation = self._setup.representation
            now["representation"] = _as_listed(representation, saved["representation"])
        for name, value in now.items():
            if header["version"] > 1 and name in self._subjects:
                digests = header["digests"][name]
                if (part := self._subjects[name].resume(digests)) is None:
                    continue
                if saved[name] == value:
                    return _how_to_vouch(name, value, part, digests["whole"])
            if saved[name] != value:
                return f"{name} was {saved[name]}, not {value}; use that, or name another file"
        return None


def _how_to_vouch(name: str, identity: object, part: str, whole: str) -> str:
    what = "other code or data" if part == _CODE else f"another value of {part}"
    how = "give `register`" if name == "problem" else "give its class"
    return (
        f"{name}, {identity}, had {what}. Name another file; or, if that changes no result, "
        f"{how} identity={whole!r}"
    )


def _as_listed(representation: Representation, saved: str) -> str:
    """Its identity as format 1 had it: without any setting that came later and has its default."""
    text = representation.identity
    for field in (
        dataclasses.fields(representation) if dataclasses.is_dataclass(representation) else ()
    ):
        value = getattr(representation, field.name)
        if f"{field.name}=" not in saved and value == field.default:
            for shown in (str(value), repr(value)):
                text = text.replace(f", {field.name}={shown}", "")
    return text


class _Subject:
    """A fitness or a representation, as it was at the start and as the run has left it."""

    def __init__(self, value: Any, stated: str | None, grammar: Any) -> None:
        self._value, self._grammar = value, grammar
        self._stated = stated or stated_identity(value)
        started = time.monotonic()
        self._first = self._now = self._parts()
        self._is_quick = time.monotonic() - started < _QUICK_SECONDS
        self._whole = self._stated or Identity(self._first.parts).digest
        self._accepted = {name: [digest] for name, digest in self._first.parts.items()}
        self._changing: set[str] = set()

    def _parts(self) -> "_Parts":
        return _Parts(self._stated or self._value, self._grammar)

    def digests(self, is_last: bool) -> dict[str, Any]:
        if self._is_quick or is_last:
            self._now = self._parts()
        first, now = self._first.parts, self._now.parts
        changed = {name for name in first.keys() | now.keys() if first.get(name) != now.get(name)}
        self._changing |= changed - self._first.essential
        parts = {
            name: sorted({*digests, now.get(name, digests[0])})
            for name, digests in self._accepted.items()
            if name not in self._changing
        }
        return {"whole": self._whole, "parts": parts, "changing": sorted(self._changing)}

    def resume(self, saved: dict[str, Any]) -> str | None:
        """Go on from saved digests. If they are another's, gives the first part that differs."""
        parts, changing = self._first.parts, set(saved["changing"])
        if self._stated != saved["whole"]:
            for name in sorted((parts.keys() | saved["parts"].keys()) - changing, key=_CODE.__ne__):
                if parts.get(name) not in saved["parts"].get(name, ()):
                    return str(name)
        self._whole, self._accepted, self._changing = saved["whole"], saved["parts"], changing
        return None


class _Variable(NamedTuple):
    name: str
    value: Any


class _Parts(Identity):
    """An identity with a digest of its own for each global, closed-over variable and attribute.

    Attributes:
        essential: The parts that say what the fitness is even if the run changes them.
    """

    def __init__(self, value: object, grammar: Any) -> None:
        self.parts: dict[str, str] = {}
        self.essential = {_CODE}
        self._in_a_container = False
        super().__init__(value, grammar)
        self.parts[_CODE] = self.digest

    def _digest(self, value: object) -> str:
        if not isinstance(value, _Variable):
            return super()._digest(value)
        if self._in_a_container or len(self.parts) >= _MAX_VARIABLES:
            return self._digest(value.value)
        name = value.name
        while name in self.parts:
            name += "'"
        self.parts[name] = ""
        if isinstance(value.value, random.Random | np.random.Generator | np.random.RandomState):
            self.essential.add(name)
        self._in_a_container = isinstance(value.value, Collection)
        self.parts[name] = Identity(self._digest(value.value)).digest
        self._in_a_container = False
        return name

    def _globals(self, function: FunctionType, names: set[str]) -> dict[str, Any]:
        return _variables("", super()._globals(function, names))

    def _bound(self, function: FunctionType) -> list[object]:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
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
        if isinstance(value, Toolbox):  # its other aliases may change between runs
            return [getattr(value, "setup", None)]
        if type(value) is functools.partial:
            arguments = {f"argument {i}": each for i, each in enumerate(value.args)}
            return value.func, _variables("its ", arguments | value.keywords)
        form = super()._object(value)
        if not self._is_users(type(value).__module__) and type(value).__name__ != "SimpleNamespace":
            return form
        prefix = f"{type(value).__name__}."
        return [_variables(prefix, part) if type(part) is dict else part for part in form]


def _variables(prefix: str, values: Mapping[Any, Any]) -> Any:
    """Data as variables. Code stays a part of the code."""
    return {
        name: value if _is_code(value) else _Variable(f"{prefix}{name}", value)
        for name, value in values.items()
    }


def _is_code(value: Any) -> bool:
    return isinstance(value, type | FunctionType | type(functools)) or hasattr(
        type(value), "__get__"
    )

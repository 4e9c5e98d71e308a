"""When two pieces of work are the same, for checkpoints and studies.

A built-in counts by its name and by the settings that differ from their defaults. So neither
moving its file nor giving it a new setting changes its identity. The user's code counts by content,
unless it has an `identity`: a text that the user vouches for.
"""

import dataclasses
import dis
import importlib.util
import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from ..contracts import Problem, Representation
from ..contracts.overriding import is_ours
from ..fingerprint import Fingerprint, code_in, uncached
from ..grammar import Grammar
from ..installed import OUR_PACKAGES, is_installed_file, package_of


def stated_identity(value: Any) -> str | None:
    """The `identity` that the user gave a fitness or a representation, if any."""
    if isinstance(value, type) or not (callable(value) or isinstance(value, Representation)):
        return None
    if "identity" not in getattr(value, "__dict__", ()):
        owners = (kind for kind in type(value).__mro__ if "identity" in vars(kind))
        if not isinstance(value, Problem | Representation) or is_ours(next(owners)):
            return None
    return value.identity if isinstance(value.identity, str) else None


class Identity(Fingerprint):
    """The fingerprint of a fitness, a representation or a whole experiment."""

    def __init__(self, value: object, grammar: Grammar | None = None) -> None:
        self._words: set[str] = set()
        if grammar is not None:
            self._note_words(grammar)
        super().__init__(value)

    def _note_words(self, grammar: Grammar) -> None:
        self._words.update(re.findall(r"\w+", " ".join(grammar.terminals)))

    def _contents(self, value: Any) -> Iterable[object]:
        if (stated := stated_identity(value)) is not None:
            return [stated]
        if isinstance(value, Grammar):
            self._note_words(value)
            return value.to_bnf(), value.pybnf
        return super()._contents(value)

    def _library_name(self, module_name: Any, qualified_name: str) -> list[object]:
        package = package_of(module_name)
        if package not in OUR_PACKAGES:
            return [module_name, qualified_name]
        # A method may move to another base class. The object that it is bound to says whose it is.
        return [package, qualified_name.rpartition(".")[2]]

    def _members(self, cls: type) -> list[tuple[str, Any]]:
        members = super()._members(cls)
        if not dataclasses.is_dataclass(cls):
            return members
        # What `dataclass` writes lists the fields of our base classes too, which may gain one.
        return [(name, member) for name, member in members if not _is_generated(name, member)]

    def _object(self, value: Any) -> Iterable[object]:
        kind: type = type(value)
        if dataclasses.is_dataclass(kind) and any(map(is_ours, kind.__mro__)):
            names = [field.name for field in dataclasses.fields(kind) if field.compare]
            own = uncached(kind, getattr(value, "__dict__", {}))
            return kind, self._changed(kind, own | {name: getattr(value, name) for name in names})
        if is_ours(kind) and hasattr(value, "_settings"):
            return kind, self._changed(kind, value._settings())
        if is_ours(kind) and hasattr(value, "get_params"):
            settings = value.get_params(deep=False)
            return kind, self._changed(kind, settings), getattr(value, "model_", None)
        return super()._object(value)

    def _changed(self, kind: type, settings: dict[str, Any]) -> dict[str, Any]:
        defaults = {name: each.default for name, each in inspect.signature(kind).parameters.items()}
        return {
            name: value
            for name, value in sorted(settings.items())
            if name not in defaults or self._digest(value) != self._digest(defaults[name])
        }

    def _globals(self, function: FunctionType, names: set[str]) -> dict[str, Any]:
        if names & {"eval", "exec", "globals"}:  # then a phenotype can name any global
            names |= self._words
        return super()._globals(function, names) | dict(_imported_inside(function))


def _is_generated(name: str, member: Any) -> bool:
    code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
    return name == "__match_args__" or "__create_fn__" in getattr(code, "co_qualname", "")


def _imported_inside(function: FunctionType) -> Iterator[tuple[str, bytes]]:
    """The source of the user's own modules that a function imports when it is called."""
    for code in code_in(function.__code__):
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME" and step.argval:
                with suppress(ImportError, ValueError, OSError):
                    # Finding a library's submodule would import the library.
                    top = importlib.util.find_spec(package_of(step.argval))
                    if top and not is_installed_file(top.name, top.origin or ""):
                        found = importlib.util.find_spec(step.argval)
                        if found and found.origin:
                            yield f"import {step.argval}", Path(found.origin).read_bytes()

"""The digest that release 7ed6cd6 gave an experiment, so that its stores are still found.

That digest hashed our modules' paths and our objects' private attributes. `release_layout.toml`
keeps those, and this class undoes each later change to `Fingerprint`.
"""

import dataclasses
import functools
import sys
import tomllib
from collections.abc import Iterable
from importlib import resources
from types import FunctionType, ModuleType
from typing import Any

from ..contracts.problem import as_written
from ..fingerprint import Fingerprint, pickled_form
from ..installed import OUR_PACKAGES, library_folders, package_of
from ..moved import NAMES


@functools.cache
def _layout() -> tuple[dict[tuple[str, str], str], dict[str, list[str]]]:
    """The module of each name in each package, and the attributes of each class."""
    text = (resources.files(__package__) / "release_layout.toml").read_text("utf-8")
    layout = tomllib.loads(text)
    modules = {
        (package_of(module), name): module
        for module, names in layout["names"].items()
        for name in names.split()
    }
    return modules, {name: listed.split() for name, listed in layout["attributes"].items()}


def _old_name(module: str, name: str) -> str:
    renamed = {new: old for old, new in NAMES.items()}
    path = f"{module}:{name}"
    while path in renamed:
        path = renamed[path]
    return path.partition(":")[2]


class ReleaseDigest(Fingerprint):
    """A fingerprint as the release took it."""

    ignored_members = ("__module__", "__firstlineno__", "__slotnames__", "__dataclass_fields__")

    def _while_open(self, value: object) -> str:
        return f"cycle {len(self._seen)}"

    def _kind(self, value: object) -> str:
        return _old_name(type(value).__module__, type(value).__name__)

    def _is_library(self, module: ModuleType) -> bool:
        package = package_of(module.__name__)
        file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", [])), "")
        known = package in OUR_PACKAGES or package in sys.stdlib_module_names
        return package != "__main__" and (known or file.startswith(library_folders()))

    def _library_name(self, module_name: Any, qualified_name: str) -> list[object]:
        name, dot, member = qualified_name.partition(".")
        name = _old_name(module_name, name)
        return [_layout()[0].get((package_of(module_name), name), module_name), name + dot + member]

    def _members(self, cls: type) -> list[tuple[str, Any]]:
        return [(name, as_written(member)) for name, member in super()._members(cls)]

    def _bound(self, function: FunctionType) -> list[object]:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        return [function.__defaults__, function.__kwdefaults__, cells]

    def _object(self, value: Any) -> Iterable[object]:
        if hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        try:
            form = pickled_form(value)
        except Exception:
            return [type(value)]
        if len(form) > 3 and type(form[3]) is dict:
            form[3] = _as_released(value, form[3])
        return form


def _as_released(value: Any, state: dict[str, Any]) -> dict[str, Any]:
    """An object's attributes, less the private ones and the default settings that came later."""
    ours = [kind for kind in type(value).__mro__ if package_of(kind.__module__) in OUR_PACKAGES]
    released = _layout()[1].get(ours[0].__name__) if ours else None
    if released is None:
        return state
    fields = dataclasses.fields(ours[0]) if dataclasses.is_dataclass(ours[0]) else ()
    defaults = {field.name: field.default for field in fields}

    def came_later(name: str) -> bool:
        if name in defaults:
            return name not in released and bool(state[name] == defaults[name])
        return name not in released and name[0] == "_" and type(value) is ours[0]

    return {name: item for name, item in state.items() if not came_later(name)}

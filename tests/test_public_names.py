"""A public name keeps working in every later release, so each is a deliberate choice."""

import importlib
import inspect

from tests.conftest import ROOT

LISTED = (ROOT / "tests/samples/public-names.txt").read_text().split()
MODULES = ["deap_ge", "stacking", "deap_ge.cli"] + [
    line.removeprefix("::: ")
    for line in (ROOT / "docs/api.md").read_text("utf-8").splitlines()
    if line.startswith(":::")
]


def test_the_public_names_are_those_listed():
    found = [f"{m}.{name}" for m in MODULES for name in importlib.import_module(m).__all__]
    assert sorted(found) == LISTED


def test_each_can_be_imported_and_is_documented():
    undocumented = []
    for path in LISTED:
        module, _, name = path.rpartition(".")
        value = getattr(importlib.import_module(module), name)
        if (inspect.isclass(value) or inspect.isfunction(value)) and not value.__doc__:
            undocumented.append(path)
    assert undocumented == []

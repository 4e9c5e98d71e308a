"""pyproject.toml asks for what the packages import, and for no more."""

import ast
import sys
import tomllib

from tests.conftest import ROOT

PACKAGES = {"deap_ge", "stacking"}
OF_EXTRAS = {"dask", "distributed", "sentence_transformers"}
FOR_EXPORTED_CODE = {"sympy"}


def imported():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_dependencies_are_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = {each.partition(">=")[0] for each in project["dependencies"]}
    used = {module.partition(".")[0] for module in imported()} | FOR_EXPORTED_CODE
    outside = used - sys.stdlib_module_names - PACKAGES - OF_EXTRAS
    assert outside == {name.replace("scikit-", "sk").replace("-", "_") for name in names}

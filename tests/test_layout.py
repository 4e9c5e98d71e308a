"""The source keeps the shape that the manual describes."""

import ast
import graphlib
import importlib.util

from tests.conftest import ROOT

FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in ("deap_ge", "stacking")
    for file in sorted((ROOT / package).rglob("*.py"))
}


def imports(file, package):
    """Each name that a file imports, even in a function or for the type checker, and its module."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, each.name) for each in node.names)


def home(module, name):
    """The module that has a name, following packages' lists of public names."""
    if f"{module}.{name}" in FILES:
        return f"{module}.{name}"
    if module in FILES and (stub := FILES[module].with_suffix(".pyi")).exists():
        return next(home(*pair) for pair in imports(stub, module) if pair[1] == name)
    return module


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module: {home(*pair) for pair in imports(file, ".".join(file.relative_to(ROOT).parts[:-1]))}
        for module, file in FILES.items()
    }
    assert "deap_ge.contracts.run" in graph["deap_ge.operators.variation"]
    graphlib.TopologicalSorter(graph).prepare()


def test_each_folder_of_tests_is_a_package_of_the_source():
    folders = {
        file.parent.relative_to(ROOT / "tests") for file in ROOT.glob("tests/*/**/test_*.py")
    }
    strays = {
        str(folder)
        for folder in folders
        if not (ROOT / ("" if folder.parts[0] == "stacking" else "deap_ge") / folder).is_dir()
    }
    assert strays == {"release"}

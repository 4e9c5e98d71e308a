"""Tell installed libraries from the user's own code."""

import functools
import importlib.metadata
import site
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

OUR_PACKAGES = ("deap_ge", "stacking")


def package_of(module_name: str | None) -> str:
    """The first part of a module's name."""
    return (module_name or "").partition(".")[0]


def is_installed(module: ModuleType) -> bool:
    """Whether a module is Python's, ours or a library's."""
    file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", [])), "")
    return is_installed_file(module.__name__, file)


@functools.cache
def is_installed_file(module_name: str, file: str) -> bool:
    """As `is_installed`, for a module that may not have been imported."""
    package = package_of(module_name)
    if package == "__main__":
        return False
    if package in OUR_PACKAGES or package in sys.stdlib_module_names:
        return True
    # Clusters often put libraries on PYTHONPATH, where only pip's records tell them apart.
    return file.startswith(library_folders()) or any(
        package in _recorded_packages(folder) for folder in Path(file).parents
    )


@functools.cache
def library_folders() -> tuple[str, ...]:
    """Where pip puts libraries for this interpreter."""
    return (sysconfig.get_path("platlib"), site.getusersitepackages(), *site.getsitepackages())


@functools.cache
def _recorded_packages(folder: Path) -> set[str]:
    records = (
        importlib.metadata.Distribution.at(info).read_text("RECORD") or ""
        for info in folder.glob("*.dist-info")
    )
    paths = (line for record in records for line in record.splitlines())
    return {path.partition("/")[0].partition(".")[0] for path in paths}

"""The user's own function or object, found by name."""

import importlib
import sys
from pathlib import Path
from typing import Any

from ..errors import InputError, require_choice


def import_named(reference: str, folder: Path | None = None) -> Any:
    """Import what `module:name` or `path/file.py:name` refers to. This runs that module.

    The module is looked for in `folder`, by default the current one, and then as usual.
    """
    where, _, name = reference.rpartition(":")
    if not where or not name.isidentifier():
        raise InputError(f"expected module:name or file.py:name, not {reference!r}")
    folder = (folder or Path()).resolve()
    if where.endswith(".py"):
        file = (folder / where).resolve()
        if not file.is_file():
            raise InputError(f"there is no file {file}")
        folder, where = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(where)
    except Exception as error:
        raise InputError(f"cannot import {where}: {type(error).__name__}: {error}") from error
    own = folder / f"{where}.py"
    if own.is_file() and Path(getattr(module, "__file__", "")).resolve() != own:
        raise InputError(f"another module is already called {where}; rename {own}")
    require_choice(f"name in {where}", name, [key for key in vars(module) if key[:2] != "__"])
    return getattr(module, name)

"""Compiled kernels on disk, which are never stale and never an error.

Numba's own cache notices only a change to the kernel's file. This one is stamped with all the code
and constants that the kernel reaches, in any file. An entry that is stale or damaged is compiled
again, and one that cannot be written is done without.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize, types
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from ..files import write_whole
from ..fingerprint import Fingerprint, short_hash
from ..installed import OUR_PACKAGES, package_of
from .uncompiled import refuse_if_avoidable

_SEAL_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Numba's choice of folder and its form of compiled code, with a file for each signature."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @property
    def cache_path(self) -> str | None:
        """The folder that it writes in, if there is any that can be written."""
        return self._store and self._store.locator.get_cache_path()  # type: ignore[no-any-return]

    @property
    def is_unused(self) -> bool:
        """Whether no kernel of this one's package has been cached yet."""
        return not any(any(folder.glob("*.nbc")) for folder in self._folders())

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # all that compiled code needs of a context's slow start
        for folder in self._folders():
            with suppress(Exception):
                content = Path(folder, self._name(signature, context.codegen())).read_bytes()
                seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
                if seal == self._seal(code):
                    return CompileResult._rebuild(context, *pickle.loads(code))
        refuse_if_avoidable()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if self._store and self._store.check_cachable(compiled):
                code = serialize.dumps(self._store.reduce(compiled))
                self._store.locator.ensure_cache_path()
                file = Path(str(self.cache_path), self._name(signature, compiled.codegen))
                write_whole(file, self._seal(code) + code)

    @cached_property
    def _store(self) -> Any:
        with suppress(RuntimeError, OSError):
            return caching.CompileResultCacheImpl(self._kernel.py_func)
        return None

    def _folders(self) -> Iterator[Path]:
        """Numba's first choice, which it would pass over if read-only, as in a container."""
        source, chosen = self._kernel.py_func.__code__.co_filename, numba.config.CACHE_DIR
        if chosen:
            first = Path(chosen, caching._CacheLocator.get_suitable_cache_subpath(source))
        else:
            first = Path(source).with_name("__pycache__")
        yield first
        if self.cache_path is not None and Path(self.cache_path) != first:
            yield Path(self.cache_path)

    def _name(self, signature: Any, codegen: Any) -> str:
        machine = sys.implementation.cache_tag, codegen.magic_tuple(), numba.config.BOUNDSCHECK
        variant = short_hash(repr([signature, *_fields(signature), machine]).encode())
        name = re.sub(r"[<>]", "", f"{self._kernel.__module__}.{self._kernel.__qualname__}")
        return f"{name}.{variant[:12]}.nbc"

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + code).digest()

    @cached_property
    def _stamp(self) -> bytes:
        versions = [package.__version__ for package in (numba, llvmlite, np)]
        return repr([_Reach(self._kernel).digest, versions, _compiler_digest()]).encode()


@cache
def _compiler_digest() -> str:
    sources = sorted(Path(__file__).with_name("compiler").glob("*.py"))
    return short_hash(b"".join(source.read_bytes() for source in sources))


def _fields(kinds: Any) -> Iterator[tuple[str, ...]]:
    """The names in named tuples, which the text of a signature leaves out."""
    for kind in kinds:
        if isinstance(kind, types.BaseTuple):
            yield getattr(kind, "fields", ())
            yield from _fields(kind)


class _Reach(Fingerprint):
    """A fingerprint in which our code counts by content, as does the kernel's own package."""

    def __init__(self, kernel: Any) -> None:
        self._packages = (*OUR_PACKAGES, package_of(kernel.__module__))
        super().__init__(kernel)

    def _is_library(self, module: ModuleType) -> bool:
        return package_of(module.__name__) not in self._packages and super()._is_library(module)

    def _globals(self, function: FunctionType, names: set[str]) -> dict[str, Any]:
        reached = super()._globals(function, names)
        # Of a module, only what the function names: the rest depends on what has been imported.
        modules = [value for value in reached.values() if isinstance(value, ModuleType)]
        for module in modules:
            for name in sorted(names) if self._is_users(module.__name__) else ():
                value = reached[f"{module.__name__}.{name}"] = getattr(module, name, None)
                if isinstance(value, ModuleType) and value not in modules:
                    modules.append(value)
        return reached

    def _module(self, module: ModuleType) -> list[object]:
        return [module.__name__]

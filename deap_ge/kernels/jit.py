"""The project's ways to compile a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ..installed import OUR_PACKAGES, package_of
from .cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# `KernelCompiler` builds on Numba's private classes, so a later Numba compiles in its own way.
_LATEST_TRIED = (0, 68)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that cannot allocate arrays, and so keeps no count of references to them."""
    return _cached(function, _nrt=False)


def _cached(function: Function, **options: Any) -> Function:
    compiled = _dispatcher(function, **options)
    if not numba.config.DISABLE_JIT:
        compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and cannot allocate arrays.

    Without Numba's runtime, passing an array costs no atomic reference count.
    """
    compiled = _dispatcher(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """A `helper` that is compiled once and called: for long code that a kernel uses many times."""
    compiled = _dispatcher(function, forceinline=False, _nrt=False, no_cpython_wrapper=True)
    return cast(Function, compiled)


def _dispatcher(function: Function, **options: Any) -> Any:
    is_ours = package_of(function.__module__) in OUR_PACKAGES  # others may use all of Numba
    if is_ours and numba.version_info.short <= _LATEST_TRIED:
        from .compiler import KernelCompiler

        options["pipeline_class"] = KernelCompiler
    return numba.njit(**_OPTIONS, **options)(function)

"""Small jobs, which are done in Python sooner than their kernels would be compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_is_unwanted = ContextVar("compiling is unwanted", default=False)
_is_avoidable = ContextVar("compiling is avoidable", default=False)


class _NotCached(Exception):
    pass


@contextmanager
def without_compiling() -> Iterator[None]:
    """Within it, work that has a plain form takes that, unless its kernels are in the cache."""
    with _raised(_is_unwanted):
        yield


def or_plain(
    compiled: Function, plain: Callable[..., Any] | None = None, most: float = 2_000_000
) -> Function:
    """A function that calls kernels, with a plain form for `without_compiling` to fall back on.

    Args:
        compiled: The function.
        plain: One that gives the same values. By default it is a kernel's source, run by Python.
        most: The most items in the arrays of a call, beyond which compiling is far quicker.
    """

    @wraps(compiled, updated=())
    def either(*arguments: Any) -> Any:
        if not _is_unwanted.get() or sum(getattr(a, "size", 0) for a in arguments) > most:
            return compiled(*arguments)
        with suppress(_NotCached), _raised(_is_avoidable):
            return compiled(*arguments)
        with np.errstate(all="ignore"):  # a kernel's integers wrap round in silence
            return (plain or _source_of(compiled))(*arguments)

    return cast(Function, either)


def refuse_if_avoidable() -> None:
    """The cache calls this when it lacks a kernel, just before Numba would compile it."""
    if _is_avoidable.get():
        raise _NotCached


@contextmanager
def _raised(flag: ContextVar[bool]) -> Iterator[None]:
    token = flag.set(True)
    try:
        yield
    finally:
        flag.reset(token)


@cache
def _source_of(kernel: Any) -> Callable[..., Any]:
    """A kernel as a Python function, whose helpers are Python functions too."""
    function = kernel.py_func
    scope = dict(function.__globals__)
    for name in function.__code__.co_names:
        if hasattr(scope.get(name), "py_func"):
            scope[name] = _source_of(scope[name])
    return FunctionType(function.__code__, scope)

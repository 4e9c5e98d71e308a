"""One LLVM module for a kernel and all that it calls, of which machine code is made once."""

from collections.abc import Iterator
from typing import Any

from numba.core.codegen import JITCodeLibrary


class CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function that waits, without its own callees, for kernels to take it in."""

    def finalize(self) -> None:
        self._finalized = True


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function that Python calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()

    def finalize(self) -> None:
        self._linking_libraries: list[Any] = list(_reached(self, set()))
        super().finalize()


def _reached(caller: Any, seen: set[Any]) -> Iterator[Any]:
    for library in caller._linking_libraries:
        if library not in seen:
            seen.add(library)
            yield library
            if isinstance(library, CalleeLibrary):
                yield from _reached(library, seen)

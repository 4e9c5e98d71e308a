"""One LLVM module for a kernel and all that it calls, of which machine code is made once."""

from collections.abc import Iterator
from typing import Any

import numba
from llvmlite import binding
from numba.core.codegen import JITCodeLibrary


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only tidy each function, since the whole kernel is optimised afterwards."""
        if numba.version_info.short < (0, 62):  # its own passes over functions are that light
            super()._optimize_functions(module)
            return
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())


class CalleeLibrary(_Library):
    """A function that waits, without its own callees, for kernels to take it in."""

    def finalize(self) -> None:
        self._finalized = True


class KernelLibrary(_Library):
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

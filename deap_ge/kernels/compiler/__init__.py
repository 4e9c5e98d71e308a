"""A shorter way through Numba's compiler, for code written as our kernels are.

Numba makes machine code of every function that a kernel calls, once for each mixture of constants
and integer widths that it is called with, and optimises it again in every caller. Here each is
translated once, and the kernel is optimised as a whole.
"""

from .pipeline import KernelCompiler

__all__ = ["KernelCompiler"]

"""What every compiled kernel shares: decorators, array types, batches and random numbers."""

from .arrays import BoolArray, ByteArray, FloatArray, IntArray, KeyArray, grown, natural
from .batches import Batch, Matrix, Ragged
from .edits import edit_distances
from .jit import helper, kernel
from .randomness import Stream, below, derive_seed, gap, new_stream, scramble, uniform
from .uncompiled import or_plain, without_compiling

__all__ = [
    "Batch",
    "BoolArray",
    "ByteArray",
    "FloatArray",
    "IntArray",
    "KeyArray",
    "Matrix",
    "Ragged",
    "Stream",
    "below",
    "derive_seed",
    "edit_distances",
    "gap",
    "grown",
    "helper",
    "kernel",
    "natural",
    "new_stream",
    "or_plain",
    "scramble",
    "uniform",
    "without_compiling",
]

"""Genotypes of bits: one 2-D array, a byte for each bit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Aliases, BitIndividual
from ...errors import InputError, require_at_least
from ...kernels import ByteArray, Matrix, kernel
from ...kernels.batches import describe
from ..base import Mapper
from .operators import FlipBits, SegmentCrossover

MAX_BITS = 10_000_000

_DIGITS = bytes.maketrans(b"01", b"\0\1")


@dataclass(frozen=True)
class BitMapper(Mapper):
    """A mapper whose genotype is `bits` bits: a sequence of 0 and 1, or text such as `"0110"`."""

    bits: int = 1024

    individual_type = BitIndividual

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("bits", self.bits, 1, MAX_BITS)

    def random(self, count: int, seed: int) -> Matrix:
        packed = np.random.default_rng(seed).integers(0, 256, (count, -(-self.bits // 8)), np.uint8)
        return Matrix(np.unpackbits(packed, axis=1, count=self.bits))

    def pack(self, individuals: Sequence[Any]) -> Matrix:
        if isinstance(individuals, np.ndarray) and individuals.ndim == 2:
            self._check_length(individuals.shape[1])
            return Matrix(_as_bits(individuals))
        rows = [row if isinstance(row, bytearray) else _as_bytes(row) for row in individuals]
        for row in rows:
            if len(row) != self.bits:
                self._check_length(len(row))
        bits = np.ndarray((len(rows), self.bits), np.uint8, bytearray().join(rows))
        return Matrix(bits if _only_bits(bits) else _as_bits(bits))

    def check_genotypes(self, genotypes: Any) -> Matrix:
        if not isinstance(genotypes, Matrix) or np.ndim(genotypes.values) != 2:
            raise InputError(f"genotypes of bits must be a Matrix, not {describe(genotypes)}")
        bits = np.asarray(genotypes.values)
        self._check_length(bits.shape[1])
        is_plain = bits.dtype == np.uint8 and bits.flags.carray and _only_bits(bits)
        return genotypes if is_plain and bits is genotypes.values else Matrix(_as_bits(bits))

    def unpack(self, genotypes: Matrix, row: int) -> bytes:
        return genotypes.values[row].tobytes()  # type: ignore[no-any-return]

    def operators(self, preset: str | None) -> Aliases:
        return {"mate": SegmentCrossover(self), "mutate": FlipBits(self)}

    def _check_length(self, length: int) -> None:
        if length != self.bits:
            raise InputError(
                f"the genotype has {length:,} bits, but the mapper was made with bits={self.bits}"
            )


def _as_bytes(genotype: Any) -> bytes:
    if isinstance(genotype, str):
        digits = "".join(genotype.split())
        if stray := digits.strip("01"):
            raise InputError(f"a genotype of bits holds only 0 and 1, not {stray[0]!r}")
        return digits.encode().translate(_DIGITS)
    values = np.asarray(list(genotype) if isinstance(genotype, bytes) else genotype)
    if values.ndim != 1:
        raise InputError(f"a genotype is one sequence of bits, not {genotype!r:.60}")
    return _as_bits(values).tobytes()


def _as_bits(values: np.typing.NDArray[Any]) -> ByteArray:
    if values.dtype.names:
        raise InputError("a genotype of bits holds only 0 and 1, not records")
    if values.dtype != np.uint8 or values.max(initial=0) > 1:
        stray = values[(values != 0) & (values != 1)]
        if stray.size:
            raise InputError(f"a genotype of bits holds only 0 and 1, not {stray.tolist()[0]!r}")
    return np.require(values, np.uint8, ["C", "W"])


@kernel
def _only_bits(values: ByteArray) -> bool:
    # DEAP's operators pack one or two individuals at a time, too few to repay a call to NumPy.
    seen = np.uint8(0)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            seen = np.uint8(seen | values[row, column])
    return bool(seen <= 1)

"""Operators that know a genotype live with their mappers. They can be imported from here too."""

from ..mappers.bits.operators import FlipBits, SegmentCrossover
from ..mappers.codons.operators import IntegerMutation, OnePointCrossover, TwoPointCrossover
from ..mappers.structured.dsge_operators import ChangeOptions, SwapDynamicGenes
from ..mappers.structured.sge_operators import RedrawCodons, SwapGenes

__all__ = [
    "ChangeOptions",
    "FlipBits",
    "IntegerMutation",
    "OnePointCrossover",
    "RedrawCodons",
    "SegmentCrossover",
    "SwapDynamicGenes",
    "SwapGenes",
    "TwoPointCrossover",
]

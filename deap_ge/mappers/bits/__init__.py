"""Genotypes of bits: GE, πGE, HGE and WHGE, and their operators."""

"""Derivation trees as genotypes, and the steps that work on the trees of any mapper."""

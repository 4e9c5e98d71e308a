"""Genotypes that are lists of integer codons, and their operators."""

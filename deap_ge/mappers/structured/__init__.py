"""Genotypes with a gene for each non-terminal: SGE and DSGE, and their operators."""

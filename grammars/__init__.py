"""The grammars of the WHGE paper: its Fig. 1 and its benchmarks."""

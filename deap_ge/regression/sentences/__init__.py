"""The local search within a grammar: from formulas to its sentences, as a step of the toolbox."""

"""Every representation, with a problem that it can be run on. The contract suite runs over all."""

import deap_ge as ge


def on_pagie(mapper, preset=None, **settings):
    def make():
        problem = ge.benchmark("pagie1", as_run=True)
        return mapper(problem.grammar, **settings), problem, preset

    return make


# A name, and a function that gives a representation, a problem and a preset.
CASES = {
    "ge": on_pagie(ge.GE, bits=256),
    "pige": on_pagie(ge.PiGE, bits=256),
    "sge": on_pagie(ge.SGE, max_depth=5),
    "hge": on_pagie(ge.HGE, bits=128),
    "whge": on_pagie(ge.WHGE, bits=128),
    "codon-ge": on_pagie(ge.CodonGE, codons=40, max_depth=12),
    "codon-pige": on_pagie(ge.CodonPiGE, codons=80, max_depth=12),
    "dsge": on_pagie(ge.DSGE, max_depth=7),
    "cfggp": on_pagie(ge.CFGGP, max_depth=8),
    "whge-paper": on_pagie(ge.WHGE, "paper", bits=128, variant="experiments"),
}

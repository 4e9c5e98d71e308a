"""Each setting of the loop, the steps and the representations changes a run, or is refused."""

import dataclasses
import inspect

import pytest
from deap import base

import deap_ge as ge
import stacking
from deap_ge.mappers.probabilistic.operators import RedrawReals, SwapTails
from deap_ge.operators import ChangeOptions, SwapDynamicGenes
from stacking.representations import PointMutation, StatementMutation
from tests.contracts.test_pairings import STEPS, SURVIVALS, Sizes

GRAMMAR = ge.Grammar.from_text(
    "<s> ::= <e>\n<e> ::= (<e> + <e>) | <v> <e> | <v>\n<v> ::= x | y | 1"
)
ANY_MAPPER = {"max_nodes": 12}
BITS = ANY_MAPPER | {"bits": 64}
CODONS = {
    "max_depth": 5,
    "like": "alogos",
    "wraps": 3,
    "codons": 9,
    "codon_size": 7,
    "max_codons": 8,
}
FORMULAS = {"operators": ["add"], "constants": None}
# What a class is made with, and another value for each of its settings.
REPRESENTATIONS = {
    ge.GE: ({"bits": 80}, BITS | {"codon_bits": 5, "wraps": 0}),
    ge.PiGE: ({"bits": 80}, BITS | {"codon_bits": 5, "wraps": 0}),
    ge.HGE: ({}, BITS),
    ge.WHGE: ({"bits": 256}, BITS | {"depth": 0, "variant": "printed"}),
    **dict.fromkeys([ge.SGE, ge.DSGE, ge.CFGGP], ({}, ANY_MAPPER | {"max_depth": 4})),
    ge.CodonGE: ({"codons": 8}, ANY_MAPPER | CODONS | {"lazy": True}),
    ge.CodonPiGE: ({"codons": 8}, ANY_MAPPER | CODONS),
    ge.PGE: ({"codons": 8}, ANY_MAPPER | {"codons": 9, "learning_factor": 0.5, "wraps": 3}),
    stacking.TreeGP: ({}, FORMULAS | {"depths": (1, 2), "max_size": 5}),
    stacking.LinearGP: (
        {},
        FORMULAS | {"registers": 2, "conditions": False, "lengths": (1, 2), "max_length": 6},
    ),
    stacking.CartesianGP: (
        {},
        FORMULAS
        | {"rows": 2, "columns": 5, "levels_back": 1, "mutation": "point", "rate": 0.5}
        | {"strategy": "1+lambda"},
    ),
}
RAMP = {"min_depth": 6, "max_depth": 5, "max_nodes": 8}
TOURNAMENT = {"tournsize": 9, "distinct": True, "parsimony": 5.0}
RATES = {"cxpb": 0.1, "mutpb": 0.1}
VARY = RATES | {"mutations": {"other": 0.3}, "per": "child"}
CODON_GE, CFGGP, WHGE = ge.CodonGE(GRAMMAR), ge.CFGGP(GRAMMAR), ge.WHGE(GRAMMAR, 128)
# The representation that a step is tried on, and another value for each of its settings.
STEP_SETTINGS = {
    ge.FlipBits: (WHGE, {"indpb": 0.3}),
    ge.SliceMutation: (WHGE, {"shuffle": 1.0, "tries": 1, "exact": True}),
    ge.SliceCrossover: (WHGE, {"tries": 1, "exact": True}),
    **dict.fromkeys([ge.SwapGenes, ge.RedrawCodons], (ge.SGE(GRAMMAR), {"indpb": 0.2})),
    **dict.fromkeys([SwapDynamicGenes, ChangeOptions], (ge.DSGE(GRAMMAR), {"indpb": 0.9})),
    **dict.fromkeys(
        [ge.OnePointCrossover, ge.TwoPointCrossover], (CODON_GE, {"within_used": False})
    ),
    ge.IntegerMutation: (CODON_GE, {"indpb": 0.5, "within_used": False}),
    SwapTails: (ge.PGE(GRAMMAR), {"within_used": False}),
    RedrawReals: (ge.PGE(GRAMMAR), {"indpb": 0.5, "within_used": False}),
    ge.SubtreeMutation: (CFGGP, {"headroom": 0}),
    **dict.fromkeys([ge.RampedHalfAndHalf, ge.PIGrow], (CFGGP, RAMP)),
    ge.ValidDistinct: (ge.GE(GRAMMAR, 24), {"source": ge.PIGrow, "patience": 1}),
    ge.Seeded: (CFGGP, {"phenotypes": ["x"], "genotypes": [[0, 2, 1]], "rest": ge.PIGrow}),
    ge.Tournament: (WHGE, TOURNAMENT),
    ge.MixedSelection: (WHGE, TOURNAMENT | {"lexicase": 1.0}),
    ge.Lexicase: (WHGE, {"epsilon": 9}),
    ge.CrowdedTournament: (WHGE, {"tournsize": 9}),
    ge.MuPlusLambda: (WHGE, {"ties": "children", "unique": "fitness", "holders": 2}),
    **dict.fromkeys([ge.Generational, ge.MuCommaLambda], (WHGE, {"elites": 9})),
    ge.Vary: (WHGE, VARY),
    ge.VaryUntilNew: (WHGE, VARY | {"redraws": 0, "spares": True}),
    ge.VaryAnd: (WHGE, RATES),
    PointMutation: (stacking.CartesianGP(3), {"points": 50}),
    StatementMutation: (stacking.LinearGP(3), {"insert": 0.7, "delete": 0.7}),
}
PGE_STEPS = {SwapTails: "mate", RedrawReals: "mutate"}
LOOP = {"population": 9, "generations": 2, "evaluations": 50, "seconds": 1e-9, "target": 99}
LOOP |= {"patience": 1, "offspring": 7, "restart": 1, "seed": 2, "callback": lambda seen: True}
LOOP |= {"validation": len, "islands": 2, "topology": "ring", "interval": 2, "migrants": 2}
# These give the same run by design. Their effects are tested with the loop and with judging.
SAME_RUN = {"stats", "halloffame", "checkpoint", "threads", "progress", "cache", "on_error"}
SAME_RUN |= {"workers", "scheduler", "timeout", "memory", "_guard"}


def outcome(toolbox, **settings):
    result = ge.evolve(toolbox, **{"population": 30, "generations": 6, "seed": 1} | settings)
    return list(map(list, result.population)), repr(list(result.logbook))


def changes_or_is_refused(run, name, value):
    usual = run()
    try:
        return run(**{name: value}) != usual
    except ge.InputError as error:
        return name in str(error)


def each(table):
    return [
        pytest.param(kind, name, value, id=f"{kind.__name__}-{name}")
        for kind, (_, settings) in table.items()
        for name, value in settings.items()
    ]


def test_the_tables_have_every_setting():
    own = {"representation", "toolbox", "grammar", "inputs", "n", "known", "_calls", *SAME_RUN}
    for kind in [*STEPS, *REPRESENTATIONS]:
        listed = (STEP_SETTINGS | REPRESENTATIONS).get(kind, (None, {}))[1]
        assert {field.name for field in dataclasses.fields(kind)} - own == listed.keys(), kind
    parameters = inspect.signature(ge.evolve).parameters
    assert parameters == inspect.signature(ge.Search).parameters
    assert parameters.keys() - own == LOOP.keys()


@pytest.mark.parametrize(("kind", "name", "value"), each(REPRESENTATIONS))
def test_of_a_representation(kind, name, value):
    def run(**changed):
        first = GRAMMAR if issubclass(kind, ge.mappers.Mapper) else 3
        representation = kind(first, **REPRESENTATIONS[kind][0] | changed)
        return outcome(ge.register(base.Toolbox(), representation, Sizes()))

    assert changes_or_is_refused(run, name, value)


@pytest.mark.parametrize(("kind", "name", "value"), each(STEP_SETTINGS))
def test_of_a_step(kind, name, value):
    def run(**changed):
        representation = STEP_SETTINGS[kind][0]
        toolbox = ge.register(base.Toolbox(), representation, Sizes())
        toolbox.register("other", toolbox.mutate)
        first = toolbox if "toolbox" in inspect.signature(kind).parameters else representation
        changed = {
            key: each(toolbox) if each is ge.PIGrow else each for key, each in changed.items()
        }
        room = {"cxpb": 0.5} if "cxpb" in STEP_SETTINGS[kind][1] else {}
        step = kind(first, **room | changed)
        toolbox.register(
            "survive" if issubclass(kind, SURVIVALS) else STEPS.get(kind) or PGE_STEPS[kind], step
        )
        if name == "patience":  # it only says how soon to give up
            with pytest.raises(ge.InputError) as caught:
                outcome(toolbox)
            return str(caught.value)
        return outcome(toolbox, population=3 if name == "source" else 30)

    assert changes_or_is_refused(run, name, value)


@pytest.mark.parametrize("name", LOOP)
def test_of_the_loop(name):
    toolbox = ge.register(base.Toolbox(), WHGE, Sizes())
    assert changes_or_is_refused(lambda **changed: outcome(toolbox, **changed), name, LOOP[name])


def test_a_setting_with_nothing_to_work_on_is_refused():
    with pytest.raises(ge.InputError, match="on_error"):
        ge.register(base.Toolbox(), WHGE, on_error="invalid")
    toolbox = ge.register(base.Toolbox(), WHGE, len)
    toolbox.register("survive", toolbox.survive, unique=None)
    outcome(toolbox)
    toolbox.register("select", toolbox.select, lexicase=0.9)
    with pytest.raises(ge.InputError, match=r"lexicase=0\.9 needs"):
        outcome(toolbox)

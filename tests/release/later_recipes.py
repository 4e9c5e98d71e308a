"""The work behind `tests/samples/later`: kinds of stored work that release 7ed6cd6 did not have.

`python -m tests.release.later_recipes FOLDER` makes the samples. Those that are committed were made
with a9ca378, and must never be made again.
"""

import json
import pickle
import sys
from pathlib import Path

from deap import base

import deap_ge as ge
import stacking
from tests.release import recipes
from tests.release.recipes import FRAME, LABELS, STOPPED_AT, Y

SAMPLES = recipes.SAMPLES.with_name("later")

# Stored genotypes choose among the rules that groups, repeats, ranges and weights become.
NETWORKS = """
network ::= GE_RANGE:0.0001:1.0:log (" " layer){1,12} "!"?
layer   ::= [a-d]+ GE_RANGE:8:513 GE_WEIGHT:3 | "drop" GE_RANGE:0:1:0.05
"""
SOILS = FRAME.assign(soil=["clay", "peat"] * 16)
SHOPS = ["Art's Deli", "Hotel Bel-Air", "Cafe Bizou", "Le Chardonnay", "Pinot Bistro"]
OTHERS = ["arts delicatessen", "bel air hotel", "café bizou", "chardonnay", "bistro pinot"]
PAIRS = [(shop, other) for shop in SHOPS for other in OTHERS]
MATCHES = ["same" if i == j else "other" for i in range(5) for j in range(5)]
EXAMPLES = [((a, b), max(a, b) + 1) for a in range(-9, 20, 5) for b in (-3, 4, 7)]

RUNS = {
    "whge": lambda: (ge.WHGE(networks()), len),
    "codon-ge": lambda: (ge.CodonGE(networks()), len),
    "pge": lambda: (ge.PGE(networks(), codons=60), len),
    "sampled": lambda: (ge.CFGGP(ge.Parity(3).grammar), ge.Cases(ge.Parity(3), sample=0.5)),
}
_QUICK = {"population": 60, "evaluations": 600, "random_state": 0}
_MEASURES = {"measures": ["tfidf", "align", "edit"], "runs": 0}
ESTIMATORS = {
    "regressor": lambda: ge.GERegressor(loss="mae", **_QUICK).fit(SOILS, Y + SOILS.index % 2),
    "classifier": lambda: ge.GEClassifier(class_weight="balanced", **_QUICK).fit(SOILS, LABELS),
    "rater": lambda: stacking.Rater(**_MEASURES).fit(PAIRS, [each == "same" for each in MATCHES]),
    "matcher": lambda: stacking.Matcher(**_MEASURES).fit(PAIRS, MATCHES),
}


def networks():
    return ge.Grammar.from_text(NETWORKS, dialect="ebnf")


def toolbox_of(name):
    return ge.register(base.Toolbox(), *RUNS[name]())


def checkpointed_run(name, generations, checkpoint):
    toolbox = toolbox_of(name)
    result = ge.evolve(toolbox, 8, generations=generations, seed=7, checkpoint=checkpoint)
    return result, [str(toolbox.express(each)) for each in result.population]


def answers(estimator):
    X = PAIRS if hasattr(estimator, "measures") else SOILS
    return getattr(estimator, "predict_proba", estimator.predict)(X).tolist()


def study_with_properties(runs, properties):
    methods = {
        "whge": "whge",
        "pge": "pge",
        "grown": {"mapper": "cfggp", "initialiser": {"name": "PIGrow", "max_depth": 6}},
        "islands": {"mapper": "ge", "islands": 2},
    }
    study = ge.Study(["parity5"], methods, {"population": 8, "generations": 1}, 2)
    results = study.run(runs, workers=1)
    return results, study.mapping_properties(results, properties, genotypes=20, pairs=40, workers=1)


def make_samples(folder):
    expected = {}
    for name in RUNS:
        result, texts = checkpointed_run(name, STOPPED_AT, folder / f"checkpoint-{name}.npz")
        stored = RUNS[name]()[0], result.population
        (folder / f"population-{name}.pickle").write_bytes(pickle.dumps(stored))
        expected[f"run {name}"] = recipes.outcome(result)
        expected[f"population {name}"] = texts
    for name, fit in ESTIMATORS.items():
        (folder / f"estimator-{name}.pickle").write_bytes(pickle.dumps(estimator := fit()))
        expected[f"estimator {name}"] = answers(estimator)
        if name == "matcher":
            estimator.save(folder / "matcher-1.json")
    (folder / "synthesized.pickle").write_bytes(pickle.dumps(ge.synthesize(EXAMPLES, seed=1)))
    study_with_properties(folder / "study.sqlite", folder / "properties.sqlite")
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    make_samples(Path(sys.argv[1]))

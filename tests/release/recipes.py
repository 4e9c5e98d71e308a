"""The work behind `tests/samples/release`, written against the public names of release 7ed6cd6.

`python -m tests.release.recipes FOLDER`, run with that release installed, makes the samples. Data
are small multiples of powers of two, so that no processor rounds them in a way of its own.
"""

import importlib
import inspect
import json
import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from deap import base, tools
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import deap_ge as ge
import stacking
from deap_ge.study import Experiment
from tests.release import users_code

SAMPLES = Path(__file__).parent.parent / "samples" / "release"
X = np.random.default_rng(0).integers(1, 64, (32, 3)) / 32
Y = np.append(np.minimum(np.floor(2 * X[1:, 0] * X[1:, 1] + X[1:, 2]), 8), 8)
FRAME = pd.DataFrame(X, columns=["a", "b", "body mass"])
LABELS = np.array(["low", "middle", "high"])[np.digitize(Y, [2, 4])]
STOPPED_AT, RESUMED_TO = 3, 6

MAPPERS = {
    "ge": partial(ge.GE, bits=256),
    "pige": partial(ge.PiGE, bits=256),
    "sge": partial(ge.SGE, max_depth=6),
    "hge": partial(ge.HGE, bits=128),
    "whge": partial(ge.WHGE, bits=128),
    "codon-ge": partial(ge.CodonGE, codons=40, max_depth=12),
    "codon-pige": partial(ge.CodonPiGE, codons=80, max_depth=12),
    "dsge": partial(ge.DSGE, max_depth=7),
    "cfggp": partial(ge.CFGGP, max_depth=8),
}
FORMULA_GP = {
    "tree": partial(stacking.TreeGP, 3, depths=(2, 3)),
    "linear": partial(stacking.LinearGP, 3),
    "cartesian": partial(stacking.CartesianGP, 3, columns=12),
}
REPRESENTATIONS = [*MAPPERS, *FORMULA_GP]
OWN_FITNESS = {"function": lambda: users_code.cost, "problem": lambda: users_code.Length(9)}
CHECKPOINTS = [*REPRESENTATIONS, *OWN_FITNESS]
PAPER_RUNS = [
    *((name, "text") for name in MAPPERS),
    *(("whge", problem) for problem in ("mopm3", "klandscapes7", "keijzer6")),
    *((name, "ratings") for name in FORMULA_GP),
]

_SMALL = {"population": 60, "generations": 5, "random_state": 0}
_QUICK = {"population": 60, "evaluations": 600, "random_state": 0}
ESTIMATORS = {
    "regressor": lambda: ge.GERegressor(**_QUICK).fit(FRAME, Y),
    "regressor-whge": lambda: ge.GERegressor(
        mapper=ge.WHGE(ge.Grammar.from_text("<e> ::= <e>+<e> | c*<v>\n<v> ::= x0 | x1 | x2")),
        **_QUICK,
    ).fit(X, Y),
    "classifier-2": lambda: ge.GEClassifier(**_QUICK).fit(X, Y > 2),
    "classifier-3": lambda: ge.GEClassifier(**_QUICK).fit(FRAME, LABELS),
    "stacker": lambda: stacking.Stacker(runs=2, **_SMALL).fit(FRAME, Y),
    "tree": lambda: stacking.TreeGPStacker(**_SMALL).fit(X, Y),
    "linear": lambda: stacking.LinearGPStacker(**_SMALL).fit(X, Y),
    "cartesian": lambda: stacking.CartesianGPStacker(**_SMALL).fit(X, Y),
    "grammar": lambda: stacking.GrammarStacker(**_SMALL).fit(X, Y),
    "lr": lambda: stacking.RegressionStacker().fit(X, Y),
    "best": lambda: stacking.BestMeasure().fit(FRAME, Y),
    "mean": lambda: stacking.MeanMeasure().fit(X, Y),
    "pipeline": lambda: make_pipeline(StandardScaler(), ge.GERegressor(**_QUICK)).fit(X, Y),
}


def inputs_of(estimator):
    return FRAME if hasattr(estimator, "feature_names_in_") else X


def toolbox_of(name, problem="text", preset=None):
    if name in FORMULA_GP:
        representation, fitness = FORMULA_GP[name](), stacking.Correlation(X, Y)
    elif name in OWN_FITNESS:
        grammar = ge.Grammar.from_text(users_code.COINS)
        representation, fitness = users_code.Shallow(grammar, bits=64), OWN_FITNESS[name]()
    else:
        fitness = ge.benchmark(problem)
        representation = MAPPERS[name](fitness.grammar)
    return ge.register(base.Toolbox(), representation, fitness, preset=preset)


def checkpointed_run(name, generations, checkpoint):
    fame = tools.HallOfFame(3)
    settings = {"generations": generations, "halloffame": fame, "checkpoint": checkpoint}
    result = ge.evolve(toolbox_of(name), 16, seed=7, **settings)
    return outcome(result) | {"fame": [each.fitness.values[0] for each in fame]}


def paper_run(name, problem):
    return outcome(ge.evolve(toolbox_of(name, problem, "paper"), 50, generations=10, seed=3))


def outcome(result):
    return {
        "best": str(result.phenotype),
        "bests": result.logbook.select("best"),
        "sizes": result.logbook.select("size"),
        "evaluations": result.evaluations,
    }


def built_in_study():
    formulas = ge.Grammar.from_text("<e> ::= (<e>+<e>) | <e>*<e> | x0 | x1 | c")
    regression = ge.Regression(X, Y, scaling=True, test=(X[:8], Y[:8]))
    problems = {name: name for name in ("text", "parity5", "mopm3", "klandscapes3", "keijzer6")}
    problems["table"] = {"grammar": formulas, "fitness": regression}
    problems["labels"] = {"grammar": formulas, "fitness": ge.Classification(X, LABELS)}
    problems["sized"] = {"grammar": formulas, "fitness": ge.WithSize(regression)}
    short = {"population": 8, "generations": 1}
    ratings = {"ratings": stacking.Correlation(X, Y)}
    protocol = ge.paper.Protocol(False, ("text",), 2, 8, 1, 20, 20)
    return [
        *ge.Study(["text"], list(MAPPERS), short, 1).experiments,
        *ge.Study(problems, {"small": {"mapper": "whge", "bits": 64}}, short, 1).experiments,
        *ge.Study(
            ratings, {name: make() for name, make in FORMULA_GP.items()}, short, 1
        ).experiments,
        *protocol.evolution().experiments,
        *protocol.samples(),
    ]


def own_study():
    grammar = ge.Grammar.from_text(users_code.COINS)
    fitness = {"cost": users_code.cost, "shallow": users_code.shallow}
    problems = {name: {"grammar": grammar, "fitness": each} for name, each in fitness.items()}
    cases = {"cases": {"grammar": grammar, "fitness": users_code.Length(9)}}
    lexicase = {"lexicase": {"mapper": "cfggp", "configure": users_code.by_lexicase}}
    short = {"population": 8, "generations": 1}
    return [
        *ge.Study(problems, {"ge": "ge", "own": users_code.Shallow}, short, 2).experiments,
        *ge.Study(cases, lexicase, short, 2).experiments,
        Experiment(partial(users_code.one_run, ge.Parity(3)), {"generations": 1}, (1, 2)),
    ]


STUDIES = {"built-in": built_in_study, "own-code": own_study}


def public_objects(paths):
    """Each public class and function, and the public methods of those classes."""
    for path in paths:
        module, _, name = path.rpartition(".")
        value = getattr(importlib.import_module(module), name)
        if _is_ours(value):
            yield path, value
            for member in dir(value) if inspect.isclass(value) else ():
                found = getattr(value, member)
                if member[0] != "_" and _is_ours(
                    getattr(found, "fget", getattr(found, "func", found))
                ):
                    yield f"{path}.{member}", found


def _is_ours(value):
    is_code = inspect.isclass(value) or inspect.isroutine(getattr(value, "py_func", value))
    return is_code and str(getattr(value, "__module__", "")).startswith(("deap_ge", "stacking"))


def parameters_of(value):
    """Each parameter's name, kind and default; None for a property."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in parameters
    ]


def flags_of(app):
    import typer

    commands = typer.main.get_command(app).commands
    return {
        name: sorted(flag for each in command.params for flag in each.opts + each.secondary_opts)
        for name, command in commands.items()
    }


def commands():
    from deap_ge.cli.main import app as deap_ge_app
    from stacking.cli.main import app as stacking_app

    return {"deap-ge": flags_of(deap_ge_app), "gp-stack": flags_of(stacking_app)}


def _write_json(path, content):
    lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in content.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def make_samples(folder):
    expected = {}
    for name in CHECKPOINTS:
        checkpointed_run(name, STOPPED_AT, folder / f"checkpoint-{name}.npz")
        expected[f"checkpoint {name}"] = checkpointed_run(name, RESUMED_TO, None)
    for name, problem in PAPER_RUNS:
        expected[f"paper {name} {problem}"] = paper_run(name, problem)
    for name, fit in ESTIMATORS.items():
        estimator = fit()
        (folder / f"estimator-{name}.pickle").write_bytes(pickle.dumps(estimator))
        expected[f"estimator {name}"] = estimator.predict(inputs_of(estimator)).tolist()
        if name != "pipeline":
            estimator.save(folder / f"model-{name}.json")
    for name in REPRESENTATIONS:
        toolbox = toolbox_of(name)
        result = ge.evolve(toolbox, 6, generations=2, seed=1)
        stored = toolbox.setup.representation, result.population, result.phenotype
        (folder / f"population-{name}.pickle").write_bytes(pickle.dumps(stored))
        expected[f"population {name}"] = [str(toolbox.express(each)) for each in result.population]
    toolbox = toolbox_of("whge", "keijzer6")
    stored = toolbox, ge.evolve(toolbox, 6, generations=2, seed=1)
    (folder / "toolbox-and-result.pickle").write_bytes(pickle.dumps(stored))
    for name, experiments in STUDIES.items():
        results = ge.study.run_grid(experiments(), folder / f"study-{name}.sqlite", workers=1)
        assert results.failures.empty
        expected[f"study {name}"] = len(results.runs)
    _write_json(folder / "expected.json", expected)

    names = (folder.parent / "public-names.txt").read_text().split()
    objects = dict(public_objects(names))
    homes = {
        path: f"{value.__module__}:{value.__qualname__}"
        for path, value in objects.items()
        if path in names
    }
    _write_json(folder / "homes.json", dict.fromkeys(names) | homes)
    _write_json(folder / "signatures.json", {path: parameters_of(v) for path, v in objects.items()})
    _write_json(folder / "flags.json", commands())


if __name__ == "__main__":
    make_samples(Path(sys.argv[1]))

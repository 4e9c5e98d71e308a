from functools import partial

import numpy as np
import pytest
from deap import base, tools
from pandas.testing import assert_frame_equal

import deap_ge as ge
import stacking
from deap_ge.mappers import MAPPERS
from deap_ge.problems import BENCHMARKS
from tests.study.processes import untimed

SMALL = {"population": 20, "generations": 3}
LETTERS = "<word> ::= <letter> | <letter><word>\n<letter> ::= a | b"


def count_a(phenotype):
    return phenotype.text.count("a")


def by_hand(mapper, problem, seed, change=None, **options):
    toolbox = ge.register(base.Toolbox(), mapper, problem, **options)
    if change:
        change(toolbox)
    return ge.evolve(toolbox, seed=seed, **SMALL)


def test_a_run_records_what_evolve_gives():
    problem = {"benchmark": "keijzer6", "as_run": True}
    settings = SMALL | {"bits": [64, 128], "preset": "paper"}
    results = ge.Study({"k6": problem}, ["ge", "whge"], settings, seeds=2).run(workers=1)
    assert len(results.runs) == 8

    problem = ge.benchmark("keijzer6", as_run=True)
    expected = by_hand(ge.WHGE(problem.grammar, bits=128), problem, 2, preset="paper")
    run = results.runs.iloc[-1]
    assert (run.problem, run.method, run.bits, run.seed) == ("k6", "whge", 128, 2)
    assert (run.fitness,) == expected.best.fitness.values
    assert (run.test,) == problem.test(expected.phenotype)
    assert (run.text, run["size"]) == (expected.phenotype.text, len(expected.phenotype.tokens))
    assert (run.n_generations, run.n_evaluations) == (3, 80)
    assert results.series("best").best.tolist()[-4:] == expected.logbook.select("best")


def test_own_grammar_fitness_mappers_and_toolbox_changes():
    def stock_selection(toolbox):
        toolbox.register("select", tools.selTournament, tournsize=2)

    def named_steps(toolbox):
        toolbox.register("survive", ge.Generational(toolbox))
        toolbox.register("mutate", toolbox.mutate, indpb=0.3)

    grammar = ge.Grammar.from_text(LETTERS)
    mapper = ge.WHGE(grammar, bits=64)
    methods = {
        "object": mapper,
        "factory": {"mapper": partial(ge.WHGE, bits=64), "configure": stock_selection},
        "named": {"mapper": "whge", "bits": 64, "survive": "Generational", "mutate.indpb": 0.3},
    }
    problems = {"most a": {"grammar": grammar, "fitness": count_a, "weights": (1.0,)}}
    results = ge.Study(problems, methods, SMALL | {"preset": "paper"}, [7]).run(workers=2)

    changes = None, stock_selection, named_steps
    options = {"weights": (1.0,), "preset": "paper"}
    expected = [by_hand(mapper, count_a, 7, change, **options) for change in changes]
    sizes = [size.tolist() for size in results.arrays("mean_size")]
    assert sizes == [each.logbook.select("size") for each in expected]
    assert len(set(map(tuple, sizes))) == 3
    assert results.runs.test.isna().all()


def test_hooks_add_series_and_measures():
    def count_children(generation):
        if generation.lineage is not None:
            generation.record["children"] = len(generation.lineage)

    def last_population(result, toolbox):
        return {"survivors": len(result.population)}

    settings = SMALL | {"offspring": 6}
    study = ge.Study("text", "whge", settings, 1, callback=count_children, measure=last_population)
    results = study.run(workers=1)
    assert results.runs.survivors.item() == 20
    np.testing.assert_equal(results.arrays("children"), [[np.nan, 6, 6, 6]])


def test_a_methods_setting_wins_and_is_run_once():
    methods = {"free": "whge", "fixed": {"mapper": "whge", "population": 10}}
    settings = {"generations": 0, "population": [4, 6]}
    runs = ge.Study("text", methods, settings, seeds=1).run(workers=1).runs
    assert runs.population.tolist() == runs.n_evaluations.tolist() == [4, 6, 10]


@pytest.mark.parametrize(("problems", "methods"), [(BENCHMARKS, ["whge"]), (["text"], [*MAPPERS])])
def test_every_benchmark_and_mapper_resumes(tmp_path, problems, methods):
    study = ge.Study(problems, methods, SMALL, seeds=1)
    first = study.run(tmp_path / "s.sqlite", workers=1)
    assert first.made == len(problems) * len(methods)
    for again in study, ge.Study(problems, methods, SMALL, seeds=1):
        resumed = again.run(tmp_path / "s.sqlite", workers=1)
        assert resumed.made == 0
        assert_frame_equal(untimed(resumed), untimed(first))


def test_a_changed_grammar_or_file_is_run_again(tmp_path):
    grammar, data = tmp_path / "g.bnf", tmp_path / "data.txt"

    def made(rules, content):
        grammar.write_text(rules)
        data.write_text(content)
        problems = {"own": {"grammar": grammar, "fitness": count_a, "files": [data]}}
        return ge.Study(problems, "whge", SMALL, 1).run(tmp_path / "s.sqlite", workers=1).made

    assert [made(LETTERS, "1"), made(LETTERS, "1")] == [1, 0]
    assert [made(LETTERS + " | c", "1"), made(LETTERS, "2")] == [1, 1]


def test_a_regression_resumes_until_its_data_changes(tmp_path):
    grammar = ge.Grammar.from_text("<e> ::= (<e>+<e>) | <e>*<e> | x0 | x1 | c")
    X = np.random.default_rng(0).random((20, 2))

    def run(problem):
        study = ge.Study({"own": {"grammar": grammar, "fitness": problem}}, "whge", SMALL, 1)
        return study.run(tmp_path / "s.sqlite", workers=1)

    problem = ge.Regression(X, X[:, 0])
    assert run(problem).runs.test.isna().all()
    assert [run(same).made for same in (problem, ge.Regression(X.copy(), X[:, 0]))] == [0, 0]
    assert run(ge.Regression(X, X[:, 1])).made == 1
    assert run(ge.Regression(X, X[:, 0], test=(X, X[:, 1]))).runs.test.item() > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pagie", "ge"), "did you mean pagie1"),
        (("text", "wge"), "unknown mapper"),
        (("text", []), "methods must be"),
        (("text", "ge", {"populaton": 5}), "ge on text: unknown setting.*mean population"),
        (("text", "sge", {"bits": 5}), "sge on text: unknown setting 'bits'"),
        (("text", "ge", {"population": "many"}), "population must be"),
        (("text", "ge", {"mutate.rate": 0.1}), "unknown keyword"),
        (("text", "ge", {"select": "Roulette"}), "unknown operator"),
        (("text", "ge", {"bits": []}), "empty list"),
        (("text", "ge", dict.fromkeys("abcdefghij", range(10))), "at most 100,000"),
        (("text", "ge", None, 0), "seeds must be"),
        (({"own": count_a}, "ge"), "no grammar"),
        (({"own": {"grammar": "g.bnf"}}, "ge"), "either a benchmark or a fitness"),
    ],
)
def test_mistakes_are_refused_before_any_run(arguments, message):
    with pytest.raises(ge.InputError, match=message):
        ge.Study(*arguments)


@pytest.mark.parametrize(
    ("mapper", "step", "home"),
    [
        ("cfggp", "SubtreeMutation", "deap_ge"),
        ("whge", "SliceMutation", "deap_ge"),
        (stacking.TreeGP(2), "SubtreeMutation", "stacking"),
    ],
)
def test_any_built_in_step_can_be_named(mapper, step, home):
    problem = {"grammar": ge.paper_grammar("figure1"), "fitness": len}
    [experiment] = ge.Study({"p": problem}, {"m": {"mapper": mapper, "mutate": step}}).experiments
    found = type(experiment.function.toolbox(experiment.settings).mutate.func)
    assert (found.__name__, found.__module__.partition(".")[0]) == (step, home)


def test_a_step_that_does_not_suit_its_mapper_is_refused_before_any_run():
    with pytest.raises(ge.InputError, match="sge on text: FlipBits needs genotypes of bits"):
        ge.Study(["text"], ["whge", "sge"], {"mutate": "FlipBits"})

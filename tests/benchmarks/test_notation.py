"""Prefix formulas are shown in infix, and mean the same there."""

import re

import numpy as np
import pytest
from deap import base

import deap_ge as ge
from deap_ge.benchmarks.boolean import circuit_in_infix


def shown(problem, grammar, seed=1):
    toolbox = ge.register(base.Toolbox(), ge.CFGGP(grammar, max_depth=7), problem)
    result = ge.evolve(toolbox, 10, generations=1, seed=seed)
    found = re.search(r"^in infix +(.*)", str(result), re.MULTILINE)
    return found and found[1], result.best.fitness.values[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_circuit_gets_the_same_cases_wrong_in_infix(seed):
    bits = (np.arange(64) >> np.arange(6)[:, None] & 1).astype(bool)
    parity, multiplier = ge.benchmark("parity5"), ge.benchmark("mopm3")
    formula, wrong = shown(ge.WithSize(parity), parity.grammar, seed)
    outputs = eval(formula, {f"v{i + 1}": bits[i, :32] for i in range(5)})
    assert np.sum(outputs != bits[:5, :32].sum(axis=0) % 2) == wrong

    formula, wrong = shown(multiplier, multiplier.grammar, seed)
    variables = {f"v{i // 3 + 1}_{i % 3 + 1}": bits[i] for i in range(6)}
    products = 2 ** np.arange(6) @ eval(formula.replace(".", "_"), variables)
    assert np.sum(products != np.arange(64) % 8 * (np.arange(64) // 8)) == wrong


@pytest.mark.parametrize(
    ("prefix", "infix"),
    [
        (".and .and a b .or c .not d", "a & b & (c | ~d)"),
        (".and1not .and a b c", "~(a & b) & c"),
        ("a .xor b c", "[a, b ^ c]"),
        (".or a", None),
        ("", None),
    ],
)
def test_a_circuit_has_brackets_where_its_signs_differ(prefix, infix):
    assert circuit_in_infix(prefix.split(" ")) == infix


def test_only_prefix_formulas_are_shown_again():
    X = np.linspace(1, 2, 9)[:, None]
    problem = ge.Regression(X, X[:, 0] ** 2, columns=["side"], scaling=False)
    assert shown(problem, ge.Grammar.from_text("<e> ::= * side side"))[0] == "side * side"
    assert shown(problem, ge.Grammar.from_text("<e> ::= side*side"))[0] is None
    assert shown(ge.benchmark("text"), ge.benchmark("text").grammar)[0] is None


def test_a_study_keeps_the_infix_form(tmp_path):
    study = ge.Study(["parity5", "keijzer6"], ["cfggp"], {"population": 10, "generations": 0}, 1)
    results = study.run(tmp_path / "runs.sqlite", workers=1)
    formulas = results.runs.fitted_formula.tolist()
    assert re.fullmatch(r"[v\d&|~() ]+", formulas[0])
    curve = ge.benchmark("keijzer6")
    errors = curve.program(formulas[1])(curve.X) - curve.y
    assert abs(errors).sum() == pytest.approx(results.runs.fitness[1])
    assert "(" in formulas[1]

"""`GERegressor` and `GEClassifier`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import parametrize_with_checks

import deap_ge as ge
from deap_ge.estimators.column_grammar import column_grammar
from deap_ge.estimators.description import choice_lengths
from deap_ge.mappers import MAPPERS

rng = np.random.default_rng(0)
X = rng.uniform(1, 5, (200, 4))
LAW = 2.5 * X[:, 0] * X[:, 1] / X[:, 2] + 1
QUICK = {"evaluations": 200, "population": 100, "random_state": 0}
BNF = "<e> ::= <e>+<e> | <e>*<e> | pdiv(<e>, <e>) | x[:, <i>]\n<i> ::= GE_RANGE:dataset_n_vars"


@parametrize_with_checks([ge.GERegressor(**QUICK), ge.GEClassifier(**QUICK)])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    check(estimator)


def test_a_law_is_found_and_holds_far_from_the_data():
    model = ge.GERegressor(evaluations=10_000, random_state=1).fit(X, LAW)
    assert model.size_ == 9
    assert model.predict([[100, 200, 50, 0]]) == pytest.approx([1001])


def test_noise_is_not_fitted():
    noise = np.random.default_rng(1).normal(size=len(X))
    wary, eager = (
        ge.GERegressor(evaluations=3000, random_state=1, parsimony=price, max_size=40).fit(X, noise)
        for price in (1, 0)
    )
    assert wary.size_ <= 5 < 20 < eager.size_
    assert ge.Regression(X, noise).lower(eager.phenotype_.as_batch()).sizes[0] <= 40


def test_written_numbers_are_tuned_only_if_asked():
    y, settings = np.sin(1.23 * X[:, 0]), {"grammar": "<e> ::= sin(1.1*x0) | x1", **QUICK}
    assert "1.1 * x0" in ge.GERegressor(**settings).fit(X, y).formula_
    assert "1.23 * x0" in str(ge.GERegressor(**settings, fit_numbers=True).fit(X, y).model_)


@pytest.mark.parametrize("mapper", MAPPERS)
def test_every_mapper_works(mapper):
    model = ge.GERegressor(BNF, mapper=mapper, **QUICK | {"evaluations": 3000}).fit(X, LAW)
    assert model.score(X, LAW) > 0.5


def test_a_first_population_that_is_all_too_large_shrinks():
    grammar = "<e> ::= <e>+<e> | <e>*<e> | <e>-<e> | x0"
    mapper = ge.HGE(ge.Grammar.from_text(f"<s> ::= <e>*<e>*<e>*<e>\n{grammar}"))
    model = ge.GERegressor(mapper=mapper, max_size=9, population=20, evaluations=3000)
    first, *_, last = model.set_params(random_state=0).fit(X, LAW).logbook_.select("best")
    assert last < 1000 < first


def test_the_forms_of_a_grammar_and_of_a_mapper(tmp_path):
    grammar = ge.Grammar.from_text(BNF, ranges={"dataset_n_vars": 4})
    (file := tmp_path / "g.bnf").write_text(BNF)
    forms = [{"grammar": each, "mapper": "dsge"} for each in (BNF, grammar, file, str(file))]
    forms += [{"grammar": BNF, "mapper": ge.DSGE}, {"mapper": ge.DSGE(grammar), "n_jobs": 2}]
    assert len({ge.GERegressor(**form, **QUICK).fit(X, LAW).formula_ for form in forms}) == 1


@pytest.mark.parametrize("classes", [2, 3])
def test_a_classifier_beats_chance_exports_and_saves(classes, tmp_path):
    frame, numbers = datasets.load_wine(return_X_y=True, as_frame=True)
    words = (numbers % classes).map(["b", "a", "c"].__getitem__)
    train, test, known, unknown = train_test_split(frame, words, random_state=0)
    model = ge.GEClassifier(evaluations=3000, random_state=0).fit(train, known)
    assert model.score(test, unknown) > 0.85
    predicted = model.predict(test).tolist()
    assert model.classes_[model.predict_proba(test).argmax(axis=1)].tolist() == predicted
    exec(model.export("python"), exported := {})
    assert exported["predict"](test.to_numpy()).tolist() == predicted
    model.save(tmp_path / "model.json")
    assert ge.Model.load(tmp_path / "model.json").predict(test).tolist() == predicted


def test_a_grammar_of_rules_needs_no_scaling():
    grammar = "<s> ::= np.where(x[<i>] < <i>, <s>, <s>) | <i>\n<i> ::= 0 | 1 | 2 | 3"
    y = np.where(X[:, 0] < 2, 2, np.where(X[:, 1] < 3, 0, 1))
    model = ge.GEClassifier(grammar, scaling=False, evaluations=5000, random_state=0).fit(X, y)
    assert model.score(X, y) == 1


def test_any_names_and_scales_of_columns():
    frame = pd.DataFrame(X * [1e-12, 1e15, 1, 0], columns=["x1", "sin", "it's <e>", "c"])
    model = ge.GERegressor(evaluations=10_000, random_state=0).fit(frame, LAW)
    assert model.score(frame, LAW) > 0.999
    assert 'x["it\'s <e>"]' in model.formula_


def test_the_built_grammar_is_all_formulas_and_divides_only_by_positive_columns():
    table = np.c_[X, X[:, 0] - 3, 1e6 + X[:, 1], -1e-7 * X[:, 2]]
    mapper = ge.CFGGP(column_grammar(table))
    phenotypes = mapper.express(mapper.random(500, 0))
    assert ge.Regression(table, LAW).lower(phenotypes).valid.all()
    texts = "".join(phenotype.text for phenotype in phenotypes)
    assert [f"/x[{i}]" in texts for i in (3, 4, 5, 6)] == [True, False, True, False]


def test_the_search_sees_a_sample_and_the_weights_all_rows():
    y = X[:, 0] + rng.normal(size=len(X))
    model = ge.GERegressor("<e> ::= x0", max_samples=10, fit_numbers=False, **QUICK).fit(X, y)
    np.testing.assert_allclose(model.predict(X), np.polyval(np.polyfit(X[:, 0], y, 1), X[:, 0]))
    rare = np.arange(len(X)) == 77
    assert len(ge.GEClassifier(max_samples=10, **QUICK).fit(X, rare).classes_) == 2


def test_constant_data():
    assert ge.GERegressor(**QUICK).fit(X, np.full(len(X), 7)).formula_ == "7"
    assert ge.GERegressor(**QUICK).fit(X, np.full(len(X), 1e200)).formula_ == "1e+200"
    assert ge.GERegressor(**QUICK).fit(0 * X, LAW).predict(X[:1]) == pytest.approx(LAW.mean())


def test_a_choice_among_k_costs_log_k():
    mapper = ge.CFGGP(ge.Grammar.from_text("<e> ::= <v>+<e> | <v>\n<v> ::= a | b | c"))
    lengths = choice_lengths(mapper.map_many([[1, 2], [0, 1, 1, 0]]))
    assert lengths == pytest.approx(np.log([6, 36]), abs=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grammar": "<e> ::= x0 | height"}, "unknown name 'height'"),
        ({"grammar": "<e> ::= log(-x0)"}, "finite on every row"),
        ({"grammar": "<e> ::= x0 + x1", "max_size": 2}, "within max_size=2"),
        ({"grammar": 3}, "grammar must be"),
        ({"grammar": BNF, "mapper": ge.GE(ge.paper_grammar("pagie1"))}, "grammar of its own"),
        ({"mapper": "wge"}, "did you mean whge"),
        ({"parsimony": -1}, "parsimony"),
        ({"evaluations": 0}, "evaluations"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ge.InputError, match=message):
        ge.GERegressor(**QUICK | settings).fit(X, LAW)

"""`deap-ge fit`, `predict` and `export`."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import deap_ge as ge
from deap_ge.cli.main import app

pytestmark = pytest.mark.filterwarnings("ignore:.*'shape' holds words")


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b = np.random.default_rng(0).integers(1, 50, (2, 40)) / 4
    frame = pd.DataFrame({"width (m)": a, "depth": b, "area": a * b})
    frame["shape"] = np.where(a > b, "wide", "deep")
    frame.to_csv("plots.csv", index=False, sep=";", decimal=",")
    return frame


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_fit_predict_and_export(table):
    shown = run("fit plots.csv --target area --evaluations 2000 --out m.json --test plots.csv")
    assert "test      R² 1.0000 on 40 rows" in shown
    predicted = pd.read_csv(io.StringIO(run("predict m.json plots.csv")))
    assert list(predicted) == [*table, "prediction"]
    np.testing.assert_allclose(predicted["prediction"], table["area"])
    assert "double predict(" in run("export m.json --to c")


def test_words_are_classes(table):
    shown = run("fit plots.csv --target shape --columns 1,depth --evaluations 2000 --out m.json")
    assert "inputs    width (m), depth\nclasses   deep, wide" in shown
    predicted = pd.read_csv(io.StringIO(run("predict m.json plots.csv")))
    assert (predicted["prediction"] == table["shape"]).mean() > 0.9


def test_what_may_be_a_slip_gets_a_warning(table):
    table.loc[3, "shape"] = "Wide"
    table.assign(depth=table["depth"].map("{} m".format)).to_csv("slips.csv", index=False)
    with pytest.warns(UserWarning, match="slips.csv") as caught:
        run("fit slips.csv --target shape --evaluations 100")
    assert [str(warning.message) for warning in caught] == [
        "slips.csv: column 'depth' holds words, so is left out",
        "slips.csv: only row 5 has the class 'Wide'; is it mistyped?",
    ]


def test_a_grammar_of_ones_own(tmp_path):
    (tmp_path / "g.bnf").write_text("<e> ::= depth*x[<i>]\n<i> ::= GE_RANGE:dataset_n_vars")
    options = "--grammar g.bnf --scaling none --mapper ge --set bits=64 --evaluations 200"
    assert "formula   x['width (m)'] * depth\n" in run(f"fit plots.csv --target area {options}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target volume", "no column 'volume'"),
        ("--target shape --regress", "'(wide|deep)' is not a number"),
        ("--target area --classify", "continuous"),
        ("--target area --out plots.csv", "would overwrite"),
        ("--target area --scaling some", "unknown scaling"),
        ("--target area --plot front.txt", "kind of picture"),
        ("--target area --balanced", "target of classes"),
        ("--target shape --loss mae", "target of numbers"),
        ("--target area --operators sin:dear", "number as the price"),
        ("--target area --nesting sin:0", "OUTER:INNER:TIMES"),
        ("--target shape --local-search", "target of numbers"),
        ("--target area --weights shape", "column of numbers"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ge.InputError, match=message):
        run(f"fit plots.csv {options}")


@pytest.mark.parametrize("task", ["--classify", "--regress"])
def test_a_constant_comes_with_the_option_that_fits_a_truth_table(tmp_path, task):
    (tmp_path / "xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    (tmp_path / "g.bnf").write_text('<e> ::= (<e> & <e>) | (<e> "|" <e>) | ~<e> | a | b')
    line = f"fit xor.csv --target y --grammar g.bnf --evaluations 3000 {task}"
    with pytest.warns(UserWarning, match="no better than a constant.*--parsimony 0"):
        run(f"{line} --parsimony 50")
    assert " 1.0000 on 4 rows" in run(f"{line} --parsimony 0")


def test_the_front_is_listed_drawn_and_chosen_from(tmp_path):
    shown = run("fit plots.csv --target area --evaluations 2000 --front --plot f.svg --select 2")
    assert "size      1\n" in shown
    header, first, *_, last = shown.split("\n\n")[1].splitlines()
    assert header.split() == ["size", "loss", "formula"]
    assert first.startswith("*   1")
    assert last.endswith("x['width (m)'] * depth")
    assert "<svg" in (tmp_path / "f.svg").read_text()


def test_categories_and_weights(table):
    table["cost"] = table["depth"] + 10 * (table["shape"] == "wide")
    slip = table.index == 0
    table.assign(cost=table["cost"] + 99 * slip, trust=1 - slip).to_csv("costs.csv", index=False)
    options = "--columns depth --categorical shape --weights trust --evaluations 2000"
    shown = run(f"fit costs.csv --target cost {options} --test costs.csv --out m.json")
    assert "inputs    depth, shape\n" in shown
    predicted = pd.read_csv(io.StringIO(run("predict m.json plots.csv")))
    np.testing.assert_allclose(predicted["prediction"], table["cost"])

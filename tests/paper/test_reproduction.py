from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import deap_ge as ge
from deap_ge import paper
from deap_ge.cli.main import app
from deap_ge.paper.tables import published
from deap_ge.study import run_grid

SMALL = paper.Protocol(
    problems=("mopm3", "keijzer6"),
    runs=4,
    population=20,
    generations=26,
    genotypes=100,
    pairs=40,
    steps=5e7,
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("reproduction")


@pytest.fixture(scope="module")
def made(out):
    return paper.run_protocol(SMALL, out / "runs.sqlite", workers=1)


@pytest.mark.parametrize("table", [2, 4, 5])
def test_the_published_figures_are_the_papers(shared, table):
    reference = pd.read_csv(shared / "published" / f"whge_table{table}.csv", index_col=[0, 1])
    pd.testing.assert_frame_equal(published(table), reference, check_names=False)


def test_the_command_resumes_and_writes_every_table_and_figure(made, out, monkeypatch):
    monkeypatch.setattr(paper, "QUICK", SMALL)
    result = CliRunner().invoke(app, ["reproduce", "--out", out, "--quick", "--workers", "1"])
    assert result.exit_code == 0, result.exception
    assert "Table II: medians within one published σ: " in result.stdout
    written = {path.name for path in out.rglob("*")}
    figures = ["2", "3", "4", "5a", "5b", "7", "8", "9"]
    assert written >= {f"figure{n}.{kind}" for n in figures for kind in ("png", "pdf")}
    assert written >= {f"table{n}.{kind}" for n in range(2, 6) for kind in ("csv", "tex")}
    assert written >= {"du_maps.png", "runs.csv"}
    assert "only a rough guide" in (out / "report.html").read_text(encoding="utf-8")
    # A run that was made again would have taken another time.
    assert pd.read_csv(out / "runs.csv")["seconds"].tolist() == pytest.approx(made.runs["seconds"])


def test_table2_has_each_cell_in_its_place(made):
    ours, theirs, agrees = table = paper.table2(made)
    runs = made.runs.query("problem == 'keijzer6' and method == 'sge'")["fitness"]
    assert ours.loc[("median", "Keijzer6"), "SGE"] == np.median(runs)
    assert ours.loc[("σ", "Keijzer6"), "SGE"] == pytest.approx(np.std(runs, ddof=1))
    assert theirs.loc["median"].loc["MOPM-3"].tolist() == [53, 65, 42, 38]
    close = (ours.loc["median"] - theirs.loc["median"]).abs() <= theirs.loc["σ"]
    assert agrees.loc["median"].astype(bool).equals(close)
    assert table.tally("median") == (close.sum(axis=None), 8)
    assert 0 < table.tally("median")[0] < 8


def test_an_invalid_best_has_the_fitness_that_the_paper_prints(made):
    invalid = made.runs["size"] == 0
    assert invalid.any()
    assert (made.runs["fitness"][invalid] == 65).all()
    assert made.curves("mopm3", "pige").max() == 65


def test_table3_has_a_p_value_for_each_pair(made):
    runs = made.runs.query("problem == 'mopm3'").groupby("method")["fitness"]
    p = ge.analysis.mann_whitney(runs.get_group("ge"), runs.get_group("whge"))
    assert paper.table3(made).shape == (2, 6)
    assert paper.table3(made).loc["MOPM-3", "GE vs WHGE"] == p


def test_tables_4_and_5_have_both_readings(made):
    sample = ge.analysis.MappingSample(ge.GE(ge.benchmark("keijzer6").grammar), 100)
    for printed, among, distance in [(False, "all", "tokens"), (True, "valid", "tree")]:
        column = paper.table4(made, printed).ours["GE"].xs("Keijzer6", level="problem")
        expected = [sample.invalidity, sample.degeneracy(among), sample.locality(distance, 40).r]
        assert column.tolist() == pytest.approx(expected)
    row = made.runs.query("problem == 'keijzer6' and method == 'whge'").index
    aep = np.array(made.evolution.arrays("aep_mate"))[row]
    for printed, steps in [(False, 24), (True, 26)]:
        found = paper.table5(made, printed).ours.loc[("AEP, crossover", "Keijzer6"), "WHGE"]
        assert found == pytest.approx(100 * np.median(aep[:, 1 : steps + 1].mean(axis=1)))


@pytest.mark.parametrize(
    ("printed", "evolved", "sampled"),
    [(False, "experiments", "released"), (True, "printed", "printed")],
)
def test_each_reading_has_its_own_mapper_selection_and_problems(printed, evolved, sampled):
    protocol = replace(SMALL, as_printed=printed, problems=("parity5",))
    *_, whge = protocol.evolution().experiments
    assert (whge.settings["variant"], whge.settings["select.distinct"]) == (evolved, not printed)
    (mapper,) = protocol.samples()[-1].function.args
    assert mapper.variant == sampled
    assert (".xor" in mapper.grammar.terminals) != printed
    assert mapper.grammar == whge.function.representation.grammar


@pytest.mark.parametrize("change", [{"problems": ("pagie",)}, {"problems": "text"}, {"runs": 1}])
def test_a_bad_protocol_is_refused(change):
    with pytest.raises(ge.InputError):
        paper.Protocol(**change)


def test_table4_is_reproduced():
    protocol = paper.Protocol(pairs=2, steps=0)
    made = paper.Reproduction(protocol, None, run_grid(protocol.samples(), workers=1), None)
    assert paper.table4(made).tally("invalidity", "degeneracy") == (72, 72)


@pytest.mark.slow
def test_table2_is_reproduced():
    problems = {name: {"benchmark": name, "as_run": True} for name in ge.BENCHMARKS}
    methods = {name: name for name in ("ge", "pige", "sge")}
    methods["whge"] = {"mapper": "whge", "variant": "experiments"}
    runs = ge.Study(problems, methods, {"preset": "paper"}, seeds=range(30)).run()
    made = paper.Reproduction(paper.Protocol(), runs, None, None)
    agreeing, cells = paper.table2(made).tally("median")
    assert cells == 36
    assert agreeing >= 33

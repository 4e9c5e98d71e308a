"""`gp-stack`, as a user runs it."""

import ctypes
import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deap_ge.estimators import Model
from stacking import Rater, load_dataset
from stacking.cli.main import main
from tests.conftest import ROOT
from tests.stacking.sentences import names, rated_sentences, sentences

QUICK = "--population 50 --generations 3"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that has MC30 as pairs.csv and, with scores, as table.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    mc30 = load_dataset("mc30")
    pairs = mc30.pairs.assign(rating=mc30.ratings)
    pairs.to_csv("pairs.csv", index=False)
    pairs.join(mc30.scores).to_csv("table.csv", index=False)

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["gp-stack", *shlex.split(command)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


def frame(text):
    return pd.read_csv(io.StringIO(text))


def test_the_manual_goes_from_raw_pairs_to_c_in_three_commands(run, wordnet):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    page = (ROOT / "docs/raters.md").read_text(encoding="utf-8")
    section = page.partition("## From raw pairs to C")[2]
    sample, commands = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    assert Path("pairs.csv").read_text().startswith(sample)
    assert len(commands.splitlines()) == 3
    for command in commands.splitlines():
        run(command.removeprefix("gp-stack "))

    subprocess.run(["cc", "-shared", "-fPIC", "model.c", "-o", "model.so", "-lm"], check=True)
    predict = ctypes.CDLL(str(Path("model.so").resolve())).predict
    predict.restype = ctypes.c_double
    table = frame(run("predict model.json scores.csv"))
    rows = table[["jcn", "lin", "char3"]].to_numpy()
    in_c = [predict((ctypes.c_double * 3)(*row)) for row in rows]
    np.testing.assert_allclose(in_c, table["prediction"], rtol=1e-12)
    assert np.corrcoef(in_c, table["rating"])[0, 1] > 0.85


def test_the_manual_rates_new_pairs_in_two_commands_and_two_processes(run, wordnet):
    page = (ROOT / "docs/raters.md").read_text(encoding="utf-8")
    section = page.partition("## From pairs to ratings")[2]
    sample, new, commands = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:3]
    assert Path("pairs.csv").read_text().startswith(sample)
    Path("new.csv").write_text(new)
    fit, predict = (line.removeprefix("gp-stack ") for line in commands.splitlines())
    assert "auto      The texts are words" in run(fit)
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r}); import stacking.cli.main as m; m.main()"
    rated = frame(
        subprocess.check_output([sys.executable, "-c", code, *predict.split()], text=True)
    )
    assert rated["prediction"][0] > 3 > 1 > rated["prediction"][1]
    np.testing.assert_allclose(rated["prediction"], Rater.load("model.json").predict(frame(new)))


def test_the_commands_on_raw_pairs_with_a_function(run):
    Path("ours.py").write_text("def start(a, b):\n    return a[:5] == b[:5]\n")
    pairs, ratings = rated_sentences()
    table = pd.DataFrame(pairs, columns=["one", "two"]).assign(genre="news", spread=1, gold=ratings)
    table.to_csv("raw.csv", index=False)
    run("fit raw.csv --measures ours.py:start,align,edit --method lr --out model.json")
    assert "--measures FILE.py:start" in run("predict model.json raw.csv", status=2)
    rated = frame(run("predict model.json raw.csv --measures ours.py:start --explain"))
    assert rated["prediction"].corr(rated["gold"]) > 0.85
    np.testing.assert_allclose(rated.filter(like="part: ").sum(axis=1), rated["prediction"])
    assert "align" in run("export model.json --to python")

    Path("texts.txt").write_bytes("\r\n".join(["\ufeff", "=1+1", *sentences()]).encode())
    search = "search model.json texts.txt --measures ours.py:start -k 2"
    found = frame(run(f"{search} 'a man is playing a guitar!' =1+1"))
    assert found.loc[[0, 2], "line"].tolist() == [3, 2]
    assert found.loc[2, "text"] == "'=1+1"
    Path("texts.txt").write_text("café", "utf-16")
    assert "--encoding" in run(f"{search} cafe", status=2)
    assert frame(run(f"{search} cafe --encoding utf-16"))["text"].tolist() == ["café"]
    printed = run("compare raw.csv --measures tfidf,edit --methods '' --repeats 1")
    assert re.search(r"tfidf +0\.[6-9]", printed)


def test_the_commands_on_labels(run):
    pairs, same = names(15)
    table = pd.DataFrame(pairs, columns=["a", "b"]).assign(verdict=np.where(same, "dupe", "new"))
    table.to_csv("raw.csv", index=False)
    given = "raw.csv --target verdict --measures edit,char3"
    assert "match     dupe" in run(f"fit {given} --out model.json")
    rated = frame(run("predict model.json raw.csv"))
    assert (rated["prediction"] == rated["verdict"]).mean() > 0.98
    assert rated["probability"][same].mean() > 0.8
    printed = run(f"compare {given} --folds 2 --repeats 1 --workers 1")
    assert re.search("AUC +average precision +F1.*logistic regression.*matcher", printed, re.DOTALL)
    assert "--method is not for labels" in run(f"fit {given} --method tree", status=2)
    run("score raw.csv --measures edit,char3 --out scores.csv")
    run("fit scores.csv --target verdict --labels --out plain.json")
    assert (frame(run("predict plain.json scores.csv"))["prediction"] == "dupe").sum() in (
        14,
        15,
        16,
    )


def test_other_ratings_are_not_taken_for_measures_without_a_word(run):
    pairs = pd.read_csv("pairs.csv")
    pairs.assign(association=pairs["rating"] ** 2).to_csv("pairs.csv", index=False)
    with pytest.warns(UserWarning, match="--columns char3"):
        run("score pairs.csv --measures char3 --out scores.csv")
    for data in ("scores.csv", "pairs.csv"):
        with pytest.warns(UserWarning, match="taking 'association' for measures"):
            run(f"fit {data} --method lr")


def test_the_command_that_made_the_carried_scores_makes_them_again(run, wordnet):
    carried = (ROOT / "stacking/datasets/mc30_scores.csv").read_text()
    assert run("score mc30 --scores-only") == carried


def test_a_test_split_is_weighted_by_its_training_split(run, shared):
    scores = frame(run(f"score stsb-test --measures tfidf --data-dir '{shared / 'data'}'"))
    carried = load_dataset("stsb-test", shared / "data").scores
    np.testing.assert_allclose(scores["tfidf"], carried["tfidf"], atol=2e-6)


def test_score_keeps_texts_as_text_and_takes_a_function(run):
    Path("mine.py").write_text("def longer(a, b):\n    return len(a) - len(b)\n")
    Path("in.csv").write_text("ID;Word 1;Word 2;Gold\np1;=1+1;null;0,5\np2;NA;na;3\n")
    assert run("score in.csv --measures 'jaccard, mine:longer'") == (
        "ID,Word 1,Word 2,Gold,jaccard,longer\np1,'=1+1,null,0.5,0.0,0.0\np2,NA,na,3,1.0,0.0\n"
    )


def test_a_word_that_wordnet_lacks_is_an_empty_cell_that_fit_names(run, wordnet):
    Path("pairs.csv").write_text(Path("pairs.csv").read_text().replace("jewel", "xyzzy"))
    with pytest.warns(UserWarning, match="1 of 30 pairs"):
        run("score pairs.csv --measures lin --out scores.csv")
    assert "row 3, column 'lin': the cell is empty" in run("fit scores.csv", status=2)
    with pytest.warns(UserWarning, match="dropped 1 of 30"):
        assert "29 rows" in run("fit scores.csv --method lr --missing drop")


def test_a_data_set_and_its_table_give_one_model_for_one_seed(run):
    run(f"fit mc30 --method tree {QUICK} --seed 1 --out named.json")
    run(f"fit table.csv --method tree {QUICK} --seed 1 --out file.json")
    assert Path("named.json").read_text() == Path("file.json").read_text()


def test_predict_matches_columns_by_name(run):
    run("fit table.csv --method lr --columns jcn,lin --out model.json")
    table = pd.read_csv("table.csv")
    table[["lin", "text_a", "jcn"]].rename(columns=str.upper).to_excel("new.xlsx", index=False)
    expected = Model.load("model.json").predict(table)
    for data in ("new.xlsx", "mc30"):
        np.testing.assert_allclose(frame(run(f"predict model.json {data}"))["prediction"], expected)
    assert "no column 'jcn', 'lin'" in run("predict model.json pairs.csv", status=2)
    assert "did you mean latex" in run("export model.json --to latx", status=2)


def test_compare_mc30_needs_no_wordnet(run, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", "nowhere")
    printed = run(f"compare mc30 --methods tree {QUICK} --workers 1 --out summary.csv")
    summary = pd.read_csv("summary.csv", index_col="method")
    assert list(summary.index) == ["jcn", "lch", "lin", "res", "best measure", "mean", "LR", "tree"]
    assert summary.notna().all(axis=None)
    tree = summary.loc["tree"]
    assert re.search(rf"tree +{tree['held_out']:.3f} .* {tree['training']:.3f} ", printed)
    assert tree["formula"] in printed


def test_compare_on_a_test_file_and_with_texts_held_out(run):
    table = pd.read_csv("table.csv")
    table[::2].to_csv("train.csv", index=False)
    table[1::2].rename(columns=str.upper).to_csv("test.csv", index=False)
    printed = run("compare train.csv --test test.csv --methods '' --metric spearman")
    rho = table[1::2]["lin"].corr(table[1::2]["rating"], method="spearman")
    assert re.search(rf"lin +{rho:.3f}", printed)
    printed = run("compare table.csv --hold-out-texts --folds 3 --repeats 1 --methods ''")
    assert "1 × 3 folds that hold texts out" in printed


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit mc31", "neither a file nor a data set"),
        ("fit pairs.csv", "no column of numbers besides 'rating'"),
        ("fit table.csv --target score", "no column 'score'"),
        ("fit table.csv --method trees", "did you mean tree"),
        (
            "fit table.csv --method lr --generations 5",
            "--generations is only for the methods stacker",
        ),
        ("fit table.csv --out table.csv", "would overwrite"),
        ("fit table.csv --out nowhere/model.json", "no folder nowhere"),
        ("fit flat.csv", "ratings"),
        ("fit table.csv --measures edit --columns jcn", "--columns is for a table of scores"),
        ("fit table.csv --texts text_a,text_b", "only for --measures"),
        ("fit pairs.csv --measures edit --missing mean", "never filled"),
        ("fit pairs.csv --measures edit --labels", "needs two labels"),
        ("fit table.csv --method lr --monotone", "--monotone is only for the methods stacker"),
        ("fit table.csv --footer 28", "needs 3 rows"),
        ("compare flat.csv", "every rating is 1"),
        ("compare table.csv --folds 11", "at least 33 rows"),
        ("compare table.csv --test table.csv --folds 3", "takes the place of"),
        ("compare geresid", "--data-dir"),
        ("score flat.csv", "--texts A,B"),
        ("score table.csv --measures lin", "already has a column 'lin'"),
        ("score pairs.csv --measures lin --wordnet .", "wordnet-base"),
        ("score pairs.csv --measures math:pi", "not a function"),
        ("predict table.csv table.csv", "cannot load the model"),
    ],
)
def test_refusals(run, command, message):
    pd.DataFrame({"x": range(20), "gold": 1}).to_csv("flat.csv", index=False)
    error = run(command, status=2)
    assert message in error
    assert len(error.splitlines()) <= 2


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_a_bad_rating_of_texts_gets_only_advice_that_works(run, command):
    pairs = pd.read_csv("pairs.csv", dtype=str)
    pairs.loc[3, "rating"] = "?"
    pairs.to_csv("gap.csv", index=False)
    error = run(f"{command} gap.csv --measures edit", status=2)
    assert "column 'rating'" in error
    assert re.findall(r"--missing (\w+)", error) == ["drop"]


def test_help_loads_nothing_heavy():
    code = "import sys, stacking.cli.main; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"

import csv

import pandas as pd
import pytest

from deap_ge import InputError
from deap_ge.tables import read_table, write_table

TEXTS = ["=1+1", "+x", "-x", "@SUM(A1)", "'=1", "'tis", 'say "a,b"', "two\nlines", "-0.5", "ü"]


def test_texts_are_never_formulas_and_read_back_as_they_were(tmp_path):
    path, numbers = tmp_path / "out.csv", [-1 / (n + 3) for n in range(len(TEXTS))]
    write_table(pd.DataFrame({"=text": TEXTS, "x": numbers}), path)
    with path.open(encoding="utf-8", newline="") as file:
        written = [row[0] for row in csv.reader(file)]
    assert [cell for cell in written if cell[0] in "=+-@"] == ["-0.5"]
    assert read_table(path).select(["x"], ["=text"]).to_dict("list") == {
        "=text": TEXTS,
        "x": numbers,
    }


def test_white_space_does_not_hide_a_formula(capsys):
    write_table(pd.DataFrame({"text": ["\t=1", "a\r=1"]}))
    assert capsys.readouterr().out == 'text\n\'\t=1\n"a\n=1"\n'


def test_a_failed_write_leaves_the_old_file(tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "out.csv"
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            write_table(pd.DataFrame({"x": range(1000)}), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]

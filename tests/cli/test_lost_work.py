"""Results are saved before they are printed, no output replaces an input, and no failed write
exits with 0."""

import io
import os
import resource
import sys
from pathlib import Path

import pytest

from deap_ge.estimators import Model
from deap_ge.evolution import Interrupted
from tests.commands import STUDY, spawn

pytestmark = pytest.mark.filterwarnings("ignore:.*holds words")

FIT = "deap-ge fit table.csv --target rating --evaluations 100 --population 20"
COMPARE = "gp-stack compare table.csv --methods '' --workers 1 --folds 2 --repeats 1"


class Full(io.StringIO):
    def write(self, text):
        raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("line", "saved"),
    [
        (f"{FIT} --out saved", "saved"),
        ("gp-stack fit table.csv --method lr --out saved", "saved"),
        (f"{COMPARE} --out saved", "saved"),
        ("deap-ge run text --generations 1 --checkpoint saved", "saved"),
        ("deap-ge study study.toml --workers 1 --out saved", "saved/report.html"),
        ("deap-ge predict model.json table.csv", None),
        ("gp-stack predict model.json mc30", None),
        ("gp-stack score table.csv", None),
        ("deap-ge export model.json", None),
        ("deap-ge map word.bnf 0101", None),
        ("deap-ge grammar word.bnf", None),
    ],
)
def test_output_that_cannot_be_printed_is_an_error_after_saving(shell, monkeypatch, line, saved):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        status, _, error = shell(line)
    assert (status, "No space left" in error) == (2, True)
    assert saved is None or Path(saved).stat().st_size


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_name_that_the_terminal_lacks_is_escaped(shell, monkeypatch, encoding):
    Path("table.csv").write_text(Path("table.csv").read_text().replace("lin", "Δt", 1), "utf-8")

    def printed(line):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
            assert shell(line).status == 0
            return sys.stdout.buffer.getvalue().decode(errors="replace")

    assert r"\u0394t" in printed(f"{FIT} --out m.json")
    assert "Δt" in Model.load("m.json").columns
    assert "Δt" in printed("deap-ge predict m.json table.csv")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", ["deap-ge predict model.json table.csv", "deap-ge run --help"])
def test_a_cut_file_exits_with_2(shell, line, unbuffered):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    with open("out.csv", "wb") as out:
        done = spawn(line, {"PYTHONUNBUFFERED": unbuffered}, stdout=out, preexec_fn=limit)
    assert done.returncode == 2
    assert done.stderr.decode().endswith("File too large\n")
    assert b"Traceback" not in done.stderr


def test_closed_output_is_an_error(shell):
    done = spawn("deap-ge grammar word.bnf", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        (f"{FIT} --test table.xlsx --grammar word.bnf", "table.csv table.xlsx word.bnf"),
        ("deap-ge predict model.json table.csv", "model.json table.csv"),
        ("deap-ge export model.json", "model.json"),
        ("gp-stack predict model.json table.csv", "model.json table.csv"),
        ("gp-stack fit table.csv", "table.csv"),
        (f"{COMPARE} --test binary", "table.csv binary"),
        ("gp-stack score table.csv --measures own.py:longer", "table.csv own.py"),
        ("gp-stack score mc30 --measures own:longer,tfidf --fit-on table.csv", "table.csv own.py"),
        ("gp-stack score mc30 --wordnet folder", "folder/sts-dev.csv"),
        ("gp-stack fit stsb-dev --data-dir folder", "folder/sts-dev.csv"),
    ],
)
def test_no_output_replaces_an_input_by_any_name(shell, line, inputs):
    Path("folder/sts-dev.csv").write_text("mine")
    for number, name in enumerate(inputs.split()):
        before = Path(name).read_bytes()
        Path(f"link{number}").symlink_to(name)
        for out in (f"folder/../{name}".replace("table.xlsx", "link1"), f"link{number}"):
            status, _, error = shell(f"{line} --out {out}")
            assert (status, "would overwrite" in error) == (2, True), error
        assert Path(name).read_bytes() == before


def test_no_file_that_a_study_writes_replaces_one_that_it_reads(shell):
    two_methods = STUDY.replace('["ge"]', '["ge", "hge"]').replace("seeds = 1", "seeds = 2")
    Path("study.toml").write_text(two_methods + 'files = ["table.csv"]')
    assert shell("deap-ge study study.toml --workers 1 --out folder").status == 0
    written = {path: path.read_bytes() for path in Path("folder").rglob("*.*")}
    assert Path("folder/tables/tests.tex") in written
    for path in written:
        Path("study.toml").write_text(two_methods + f'files = ["{path}"]')
        status, _, error = shell("deap-ge study study.toml --workers 1 --out folder")
        assert (status, f"would overwrite {path}" in error) == (2, True)
    assert {path: path.read_bytes() for path in written} == written


def test_ctrl_c_before_anything_was_judged(shell, monkeypatch):
    def interrupted(*arguments, **options):
        raise Interrupted(None)

    monkeypatch.setattr("deap_ge.evolution.evolve", interrupted)
    status, out, error = shell("deap-ge run text")
    assert (status, out, "before anything was judged" in error) == (130, "", True)
    monkeypatch.setattr("deap_ge.GERegressor.fit", interrupted)
    assert shell(FIT)[:2] == (130, "")

"""Both commands, called as a shell calls them, in a folder of small inputs."""

import inspect
import itertools
import os
import shlex
import subprocess
import sys
import typing
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer

from deap_ge.cli import main as deap_ge
from deap_ge.estimators import Model
from deap_ge.programs import Builder
from stacking import Rater, load_dataset, make_measures
from stacking.cli import main as gp_stack
from tests.conftest import ROOT

PROGRAMS = {"deap-ge": deap_ge, "gp-stack": gp_stack}

OWN_CODE = """
import sys

import deap_ge as ge

def length(phenotype):
    return len(phenotype.text)

def longer(a, b):
    return len(a) - len(b)

def fails(*arguments):
    return {}["key"]

def leaves(*arguments):
    sys.exit(0)

class Failing(ge.Problem):
    def evaluate(self, phenotypes):
        fails()

class Leaving(ge.Problem):
    def evaluate(self, phenotypes):
        leaves()

failing, leaving, calls = Failing(), Leaving(), []

def counted(phenotype):
    calls.append(phenotype)
    return -len(calls)

def picky(phenotype):
    return 1 / ("b" not in phenotype.text)
"""
STUDY = """
seeds = 1
methods = ["ge"]
settings = { population = 4, generations = 0 }

[problems.words]
grammar = "word.bnf"
fitness = "own.py:length"
"""


SEARCH = "--population 10 --generations 1"
# A quick and sound line for each command, which a test then changes.
LINES = {
    ("deap-ge", "run"): "pagie1 --seed 1 --population 40 --generations 5",
    ("deap-ge", "fit"): "table.csv --target rating --evaluations 60 --population 10 --parsimony 0",
    ("deap-ge", "predict"): "model.json table.csv",
    ("deap-ge", "export"): "model.json",
    ("deap-ge", "synthesize"): "examples.csv",
    ("deap-ge", "map"): "figure1 111001111111000010100001011100010100110100000111",
    ("deap-ge", "grammar"): "word.bnf",
    ("deap-ge", "study"): "study.toml --out results --workers 1",
    ("deap-ge", "reproduce"): "--out results --quick --workers 1",
    ("deap-ge", "compile"): "--workers 1",
    ("gp-stack", "score"): "table.csv --measures tfidf",
    ("gp-stack", "fit"): f"table.csv --method tree {SEARCH}",
    ("gp-stack", "compare"): f"table.csv --methods tree {SEARCH} --folds 2 --repeats 1 --workers 1",
    ("gp-stack", "predict"): "model.json table.csv",
    ("gp-stack", "search"): "rater.json lines.txt car",
    ("gp-stack", "export"): "model.json",
    ("gp-stack", "reproduce"): "--out results --quick --datasets mc30 --workers 1",
}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@cache
def _rater_file():
    mc30 = load_dataset("mc30")
    spelling = make_measures(["char3", "edit"]).fit_transform(mc30.pairs)
    Rater(["char3", "edit"], runs=0).fit(mc30.pairs, np.sum(spelling, axis=1)).save("rater.json")
    return Path("rater.json").read_bytes()


@contextmanager
def inputs_in(folder, monkeypatch):
    """Work in a folder that has one input of each kind."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    mc30 = load_dataset("mc30")
    table = pd.concat([mc30.pairs, mc30.scores, mc30.ratings.rename("rating")], axis=1)
    table.to_csv("table.csv", index=False)
    table.to_excel("table.xlsx", index=False, sheet_name="pairs")
    builder = Builder()
    Model(builder.build(builder.input(0)), ["lin"]).save("model.json")
    Path("rater.json").write_bytes(_rater_file())
    texts = {
        "word.bnf": "<w> ::= <l><w> | <l>\n<l> ::= a | b\n",
        "own.py": OWN_CODE,
        "script.py": "import sys\nsys.exit(0)\n",
        "study.toml": STUDY,
        "examples.csv": "input1,output1\n1,2\n4,8\n-7,-14\n30,60\n",
        "lines.txt": "\n".join(table["text_b"]),
        "empty": "",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    Path("binary").write_bytes(bytes(range(256)))
    Path("folder").mkdir()
    yield
    sys.modules.pop("own", None)


def parameters():
    """The program, command, flag and type of every parameter. An argument's flag is its place."""
    for program, main in PROGRAMS.items():
        yield from ((program, *each) for each in _parameters(main.app))


def _parameters(app):
    for command in app.registered_commands:
        places = itertools.count()
        for name, parameter in inspect.signature(command.callback).parameters.items():
            if not hasattr(parameter.annotation, "__metadata__"):
                continue
            kind, info = typing.get_args(parameter.annotation)
            kind = (typing.get_args(kind) or [kind])[0]
            if isinstance(info, typer.models.ArgumentInfo):
                yield command.name, next(places), kind
            else:
                flag = info.default if isinstance(info.default, str) else f"--{name}"
                yield command.name, flag.partition("/")[0].replace("_", "-"), kind


def call(line, monkeypatch, capsys):
    """Run a command line in this process."""
    words = shlex.split(line)
    monkeypatch.setattr(sys, "argv", words)
    try:
        PROGRAMS[words[0]].main()
    except SystemExit as stop:
        return Outcome(stop.code, *capsys.readouterr())
    raise AssertionError("a command ends by exiting")


def spawn(line, environment=(), **options):
    """Run a command line in a process of its own."""
    program, *words = shlex.split(line)
    command = [sys.executable, "-c", f"from {PROGRAMS[program].__name__} import main; main()"]
    variables = {**os.environ, "PYTHONPATH": str(ROOT), **dict(environment)}
    return subprocess.run([*command, *words], env=variables, stderr=subprocess.PIPE, **options)

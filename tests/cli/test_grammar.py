"""`deap-ge grammar`, run as a user runs it."""

import subprocess
import sys

import pytest

from deap_ge import Grammar


def run(*arguments):
    command = [sys.executable, "-c", "from deap_ge.cli.main import main; main()", "grammar"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "g.bnf").write_text('<e> ::= f("k",<e>) | <n>\n<n> ::= GE_RANGE:n\n<lost> ::= x')
    return tmp_path / "g.bnf"


@pytest.mark.filterwarnings("ignore:.*cannot be reached")
def test_it_prints_the_rules_as_read(path):
    done = run(path, "--dialect", "grape", "--range", "n=3", "--depth", "1")
    assert "# options: 2, height: 2, power at depth 1: 7\n<e> ::= " in done.stdout
    expected = Grammar.from_file(path, dialect="grape", ranges={"n": 3})
    assert Grammar.from_text(done.stdout) == expected
    assert done.stderr == "warning: <lost> cannot be reached from <e>\n"


@pytest.mark.parametrize(
    ("options", "problem"), [([], "line 2, column 9: n has no value"), (["--range", "n"], "NAME=N")]
)
def test_bad_input_exits_with_2(path, options, problem):
    done = run(path, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert problem in done.stderr

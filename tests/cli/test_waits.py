"""Which commands compile, and what `deap-ge compile` leaves for them to compile."""

import json
import os
from pathlib import Path

import pytest

from deap_ge.estimators import Model
from deap_ge.programs import InfixReader
from tests.commands import LINES
from tests.conftest import ROOT
from tests.study.processes import ENVIRONMENT, run_python

COMMANDS = """
import contextlib, io, json, shlex, sys
from deap_ge.cli import main as deap_ge
from stacking.cli import main as gp_stack

def output(line):
    sys.argv = shlex.split(line)
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            {"deap-ge": deap_ge, "gp-stack": gp_stack}[sys.argv[0]].main()
        except SystemExit as stop:
            assert stop.code == 0, line
    return out.getvalue()

lines = sys.argv[1:]
"""
AFTER_COMPILE = """
import gc, importlib, pathlib
from numba.core.dispatcher import Dispatcher
from deap_ge.kernels.cache import KernelCache

root = pathlib.Path(lines.pop())
for file in [*root.glob("deap_ge/**/*.py"), *root.glob("stacking/**/*.py")]:
    if "kernel\\n" in file.read_text(encoding="utf-8"):
        importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts))
compiled = [each for each in gc.get_objects() if type(each).__mro__[1:2] == (Dispatcher,)]
callees = {(getattr(each.py_func.__globals__.get(name), "__module__", None), name)
           for each in compiled for name in each.__code__.co_names}
kernels = {(each.__module__, each.__name__): each for each in compiled
           if isinstance(each._cache, KernelCache)}

def loaded():
    return {f"{name} {types}" for name, each in kernels.items() for types in each.signatures}

output("deap-ge compile --workers 1")
rehearsed = loaded()
idle = [name for name, each in kernels.items() if not each.signatures and name not in callees]
for line in lines:
    output(line)
print(json.dumps([len(rehearsed), idle, sorted(loaded() - rehearsed)]))
"""
AHEAD = """
import os, sys, threading, time, loky
from deap_ge.cli.ahead import compiling_ahead
from deap_ge.kernels import new_stream

cores, work = sys.argv[1:]
loky.cpu_count = lambda: int(cores)
with compiling_ahead("job:endless"):
    exec(work)
    has_started = threading.active_count() > 1
    while has_started and not os.path.exists("pid"):
        time.sleep(0.05)
print(has_started)
"""
JOB = """
import os, pathlib, time

def endless():
    pathlib.Path("new").write_text(str(os.getpid()))
    os.rename("new", "pid")
    time.sleep(600)
"""
LOGGING = """
log = open("log.txt", "w")

def judge(*texts):
    log.write("judged ")
    return len(texts[0])
"""


def python(*arguments, **variables):
    ended = run_python("-c", *arguments, env=ENVIRONMENT | variables)
    assert ended.returncode == 0, ended.stderr
    return ended


def test_compile_covers_every_kernel_and_leaves_the_main_jobs_nothing_to_compile(shell):
    jobs = [f"{' '.join(command)} {LINES[command]}" for command in LINES]
    jobs = [job for job in jobs if job.split()[1] not in ("compile", "reproduce", "study")]
    jobs += [
        f"deap-ge run --grammar word.bnf --fitness own:length --generations 2 --mapper {mapper}"
        for mapper in ("whge", "ge", "dsge")
    ]
    jobs += ["gp-stack fit mc30", "gp-stack fit mc30 --measures char3,align,tfidf --generations 2"]
    ended = python(COMMANDS + AFTER_COMPILE, *jobs, ROOT)
    count, idle, missed = json.loads(ended.stdout)
    assert (count > 60, idle, missed) == (True, [], [])
    assert "8/8" in ended.stderr


def test_predict_and_export_compile_nothing_and_give_what_the_kernels_give(shell):
    formula = "sin(9 * lin) + exp(jcn) * log(lch) - tanh(res) ** 1.5"
    columns = ["jcn", "lch", "lin", "res"]
    Model(InfixReader(columns).read(formula), columns, slope=0.3).save("model.json")
    scores = InfixReader(columns).read("[tanh(lin), sin(9 * res), lch / 4]", outputs=3)
    Model(scores, columns, classes=["a", "b", "c"]).save("classes.json")
    light = [
        *("deap-ge predict classes.json table.csv", "deap-ge export classes.json --to latex"),
        *("deap-ge predict model.json table.csv", "deap-ge export model.json --to java"),
        *("gp-stack predict model.json mc30", "gp-stack export rater.json"),
    ]
    jobs = [*light, "gp-stack predict rater.json table.csv --explain"]
    script = "print(json.dumps([(output(line), 'sklearn' in sys.modules) for line in lines]))"
    ended = python(COMMANDS + script, *jobs, NUMBA_CACHE_DIR="cache")
    outputs, has_sklearn = zip(*json.loads(ended.stdout), strict=True)
    assert (ended.stderr, list(Path("cache").rglob("*.nbc"))) == ("", [])
    assert not any(has_sklearn[: len(light)])
    shell("gp-stack fit table.csv --measures char3 --method lr")  # loads the kernels here
    assert list(outputs) == [shell(job).out for job in jobs]


def test_only_a_command_that_compiles_starts_a_rehearsal_and_it_ends_with_the_command(shell):
    def rehearses(work, cores=2):
        ended = python(AHEAD, cores, work, NUMBA_CACHE_DIR="cache")
        assert ended.stderr == ""
        if has_started := ended.stdout == "True\n":
            with pytest.raises(ProcessLookupError):
                os.kill(int(Path("pid").read_text()), 0)
            Path("pid").unlink()
        return has_started

    Path("job.py").write_text(JOB)
    assert rehearses("")  # an empty cache is reason enough
    assert not rehearses("new_stream(1)", cores=1)
    assert not rehearses("new_stream(1)")
    next(Path("cache").rglob("*.nbc")).write_bytes(b"stale")
    assert rehearses("new_stream(1)")


def test_a_rehearsal_whose_command_dies_as_it_starts_says_nothing():
    script = """
import os
from deap_ge.workers import process
process.receive = lambda _: os._exit(0)
process.Worker(b"", process.CallLimits())._started()
"""
    assert python(script).stderr == ""


def test_the_collector_rests_only_until_a_kernel_is_loaded_and_leaves_nothing_frozen():
    script = """
import gc
from deap_ge.cli.garbage import collecting_less

usual = gc.get_threshold()
with collecting_less():
    before = gc.get_stats()
    from deap_ge.kernels import new_stream
    assert gc.get_stats() == before
    new_stream(1)
    assert gc.get_threshold() == usual and gc.get_freeze_count() > 10_000
with collecting_less():
    pass
assert gc.get_threshold() == usual and not gc.get_freeze_count()
"""
    python(script)


def test_a_file_that_the_users_code_leaves_open_is_written_out(shell):
    Path("logs.py").write_text(LOGGING)
    for job in (
        "gp-stack fit table.csv --measures logs:judge --method lr --out own.json",
        "deap-ge run --grammar word.bnf --fitness=logs:judge --generations 1 --mapper ge",
        "gp-stack predict own.json table.csv --measures logs:judge",
    ):
        python(COMMANDS + "output(*lines)", job)
        assert Path("log.txt").read_text().startswith("judged")


def test_compile_says_when_it_could_keep_nothing(shell, monkeypatch):
    monkeypatch.setattr("deap_ge.kernels.cache.KernelCache.cache_path", None)
    status, _, error = shell("deap-ge compile")
    assert (status, "NUMBA_CACHE_DIR" in error) == (2, True)

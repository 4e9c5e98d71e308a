"""A run that is killed, interrupted or short of disk resumes as if left alone."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import numba
import numpy as np
import pytest
from deap import base, tools
from numba.core.registry import cpu_target

import deap_ge as ge
from tests.conftest import ROOT

PAGIE = ge.benchmark("pagie1", as_run=True)


def run(path=None, mapper=None, problem=PAGIE, preset=None, **settings):
    toolbox = ge.register(
        base.Toolbox(), mapper or ge.WHGE(PAGIE.grammar, 128), problem, preset=preset
    )
    return ge.evolve(
        toolbox, **{"population": 20, "generations": 30, "seed": 1, "checkpoint": path} | settings
    )


def outcome(result):
    individuals = [(repr(i), i.fitness.values) for i in [result.best, *result.population]]
    return repr((individuals, list(result.logbook), result.evaluations))


def in_new_process(code):
    script = f"import os, signal\nfrom {__name__} import *\n{code}"
    return subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)


def test_killed_and_resumed_in_new_processes(tmp_path):
    path = str(tmp_path / "run.npz")
    kill = "lambda g: g.number == 21 and os.kill(os.getpid(), signal.SIGKILL)"
    assert in_new_process(f"run({path!r}, callback={kill})").returncode == -signal.SIGKILL
    watch = "lambda g: g.number == 0 and os._exit(3)"  # it must not start again
    resumed = in_new_process(f"print(outcome(run({path!r}, seed=None, callback={watch})))")
    assert resumed.stdout.strip() == outcome(run())


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_leaves_a_checkpoint_and_the_best_so_far(tmp_path):
    def press(generation):
        if generation.number == 12:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt, match="best so far") as caught:
        run(tmp_path / "run.npz", callback=press)
    assert outcome(caught.value.result) == outcome(run(generations=11))
    seen = []
    assert outcome(run(tmp_path / "run.npz", callback=seen.append)) == outcome(run())
    assert seen[0].number == 12


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_inside_a_kernel_is_an_interrupt_too():
    problem = ge.benchmark("mopm3")  # most of its time is in kernels
    toolbox = ge.register(base.Toolbox(), ge.WHGE(problem.grammar), problem, preset="paper")

    def press_soon(generation):
        if generation.number == 1:
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()

    for _ in range(10):
        with pytest.raises(ge.Interrupted):
            ge.evolve(toolbox, seconds=60, callback=press_soon)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_is_not_lost_while_a_kernel_is_compiled(monkeypatch):
    def fitness(phenotype):
        engine = cpu_target.target_context.codegen()._engine._ee
        monkeypatch.setattr(
            engine, "_object_cache_notify", lambda *_: signal.raise_signal(signal.SIGINT)
        )
        return numba.njit(lambda: 1.0)()

    toolbox = ge.register(base.Toolbox(), ge.GE(ge.benchmark("text").grammar), fitness)
    with pytest.raises(ge.Interrupted):
        ge.evolve(toolbox, 2, generations=0, seed=1)


def test_statistics_and_the_hall_of_fame_are_resumed(tmp_path):
    stats = tools.Statistics(sum)
    stats.register("mean", np.mean)
    famous = [tools.HallOfFame(25) for _ in range(3)]
    run(tmp_path / "run.npz", generations=29, stats=stats, halloffame=famous[0])
    resumed = run(tmp_path / "run.npz", stats=stats, halloffame=famous[1])
    assert resumed.logbook == run(stats=stats, halloffame=famous[2]).logbook
    assert list(famous[1]) == list(famous[2])


def test_a_full_disk_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    run(tmp_path / "run.npz", generations=5)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.warns(UserWarning, match="No space left"):
            assert outcome(run(tmp_path / "run.npz")) == outcome(run())
    assert [file.name for file in tmp_path.iterdir()] == ["run.npz"]
    assert run(tmp_path / "run.npz", generations=0).generations == 5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 2}, "seed was 1, not 2"),
        ({"population": 21}, "population was 20, not 21"),
        ({"problem": ge.benchmark("pagie1")}, "problem was pagie1 as run"),
        ({"mapper": ge.WHGE(PAGIE.grammar, 128, depth=2)}, "representation was"),
        ({"mapper": ge.WHGE(ge.paper_grammar("nguyen7"), 128)}, "representation was"),
        ({"preset": "paper"}, "preset was None, not paper"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_left_alone(tmp_path, change, cause):
    path = tmp_path / "run.npz"
    run(path, generations=1)
    saved = path.read_bytes()
    with pytest.raises(ge.InputError, match=cause):
        run(path, **change)
    assert path.read_bytes() == saved


def test_damaged_newer_and_pickled_files_are_refused(tmp_path):
    path = tmp_path / "run.npz"
    run(path, generations=1)
    whole = path.read_bytes()
    with np.load(path) as file:
        arrays = dict(file)
    newer = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 99}).encode()
    for change, cause in (
        ({"header": np.frombuffer(newer, np.uint8)}, "upgrade"),
        ({"best_fitness": np.array([print], object)}, "damaged"),
        ({"population/values": arrays["population/values"] + 5}, "only 0 and 1"),
    ):
        np.savez(path, **arrays | change)
        with pytest.raises(ge.InputError, match=cause):
            run(path)
    for content in (b"", b"my notes", whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(ge.InputError, match="damaged, or is not a checkpoint"):
            run(path)
        assert path.read_bytes() == content
    with pytest.raises(ge.InputError, match="does not exist"):
        run(tmp_path / "missing/run.npz")


def test_format_1_still_opens(tmp_path):
    path = shutil.copy(ROOT / "tests/samples/checkpoint-1.npz", tmp_path)
    stored = run(path, preset="paper", generations=0)
    assert (stored.generations, stored.evaluations, len(stored.logbook)) == (5, 120, 6)
    assert stored.best.fitness.values == pytest.approx(PAGIE(stored.phenotype))
    assert run(path, preset="paper").best.fitness >= stored.best.fitness


def test_any_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    path, expected = tmp_path / "run.npz", outcome(run(generations=2))
    run(path, generations=1)
    whole, refused = path.read_bytes(), 0
    # A zip file's index is at its end.
    for place in [*range(0, len(whole), 97), *range(len(whole) - 600, len(whole), 5)]:
        flipped = bytearray(whole)
        flipped[place] ^= 1
        path.write_bytes(flipped)
        try:
            assert outcome(run(path, generations=2)) == expected
        except ge.InputError:
            refused += 1
    assert refused > 100


def test_whatever_a_callback_logs_is_saved(tmp_path):
    own = {"kinds": {1, (2, 3)}, "pairs": [{(1, 2): np.float32(3)}], "place": tmp_path}
    with pytest.warns(UserWarning, match="only the text of a .*Path"):
        run(tmp_path / "run.npz", generations=1, callback=lambda seen: seen.record.update(own))
    record = run(tmp_path / "run.npz", generations=1).logbook[1]
    assert {name: record[name] for name in own} == own | {"place": str(tmp_path)}

"""Studies in processes of their own, which are killed, interrupted or short of disk."""

import os
import signal
import subprocess

import psutil
import pytest
from pandas.testing import assert_frame_equal

from deap_ge.study import load_results
from tests.study.processes import run_python, start_python, untimed, wait_until

STUDY = """
import os, sys, time
import numpy as np
from deap_ge.study import Experiment, run_grid

def walk(settings, seed):
    while seed >= 20 and os.path.exists("hold"):
        open(f"held-{seed}", "w").close()
        time.sleep(0.05)
    path = np.random.default_rng(seed).normal(size=1000).cumsum()
    return {"end": path[-1], "path": path}

print(run_grid([Experiment(walk, {}, range(40))], sys.argv[1], workers=int(sys.argv[2])).made)
"""
# The kernel refuses writes past this size, part-way through one, as it does on a full disk.
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))"


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    store = tmp_path_factory.mktemp("alone") / "s.sqlite"
    assert run_python("-c", STUDY, store, 1, cwd=store.parent).stdout == "40\n"
    return load_results(store)


def assert_resumes(folder, left_alone):
    kept = len(load_results(folder / "s.sqlite").runs)
    assert 0 < kept < 40
    assert run_python("-c", STUDY, "s.sqlite", 1, cwd=folder).stdout == f"{40 - kept}\n"
    resumed = load_results(folder / "s.sqlite")
    assert_frame_equal(untimed(resumed), untimed(left_alone))
    assert_frame_equal(resumed.series("path"), left_alone.series("path"))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_study_leaves_no_worker_and_resumes(tmp_path, left_alone, stop):
    (tmp_path / "hold").touch()
    # A shell starts its background jobs deaf to Ctrl-C.
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    study = start_python(
        "-c", listening + STUDY, "s.sqlite", 2, cwd=tmp_path, stderr=subprocess.DEVNULL
    )
    try:
        wait_until(lambda: len(list(tmp_path.glob("held-*"))) == 2)
        wait_until(lambda: len(load_results(tmp_path / "s.sqlite").runs) == 20)
        workers = psutil.Process(study.pid).children()
        os.kill(study.pid, stop)
        assert study.wait(60) != 0
        wait_until(lambda: all(map(is_gone, workers)))
    finally:
        study.kill()
        (tmp_path / "hold").unlink()
    assert_resumes(tmp_path, left_alone)


def test_a_kill_in_the_middle_of_a_write_is_rolled_back(tmp_path, left_alone):
    fatal = "; import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    no_core = "; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    ended = run_python("-c", SMALL_DISK + fatal + no_core + STUDY, "s.sqlite", 1, cwd=tmp_path)
    assert ended.returncode == -signal.SIGXFSZ
    assert (tmp_path / "s.sqlite-journal").exists()
    assert_resumes(tmp_path, left_alone)


def test_a_full_disk_says_so_and_keeps_what_was_stored(tmp_path, left_alone):
    ended = run_python("-c", SMALL_DISK + STUDY, "s.sqlite", 1, cwd=tmp_path)
    assert "OSError" in ended.stderr
    assert "the disk has room" in ended.stderr
    assert_resumes(tmp_path, left_alone)

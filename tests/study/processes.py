"""Real processes for the tests of killing and resuming."""

import os
import subprocess
import sys
import time

from tests.conftest import ROOT

ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def start_python(*arguments, **options):
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=ENVIRONMENT, **options)


def run_python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    options = {"env": ENVIRONMENT} | options
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return answer


def untimed(results):
    return results.runs.drop(columns=["seconds", "cpu_seconds"])

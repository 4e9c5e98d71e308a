"""Renaming a private module, or adding a setting with a default, leaves stored work valid."""

import os
import shutil

import pytest

from tests.conftest import ROOT
from tests.study.processes import run_python

WORK = """
import pickle, shutil, sys
from pathlib import Path
import deap_ge as ge
from deap_ge.study import run_grid
from tests.release import recipes

assert Path(ge.__file__).is_relative_to(sys.argv[1])
if not Path("mapper.pickle").exists():
    Path("mapper.pickle").write_bytes(pickle.dumps(recipes.toolbox_of("whge").setup.representation))
    shutil.copy(recipes.SAMPLES / "study-built-in.sqlite", "old.sqlite")
    shutil.copy(recipes.SAMPLES / "checkpoint-whge.npz", "old.npz")
mapper = pickle.loads(Path("mapper.pickle").read_bytes())
assert mapper == recipes.toolbox_of("whge").setup.representation
assert mapper == pickle.loads((recipes.SAMPLES / "population-whge.pickle").read_bytes())[0]

made = []
files = {"new.npz": "whge", "own.npz": "problem", shutil.copy("old.npz", "copy"): "whge"}
for file, name in files.items():
    seen, toolbox = [], recipes.toolbox_of(name)
    ge.evolve(toolbox, 16, generations=3, seed=7, checkpoint=file, callback=seen.append)
    made.append(len(seen))
experiments = [e for e in recipes.built_in_study() if e.settings["method"] in ("whge", "small")]
made += [run_grid(experiments, store, workers=1).made for store in ("new.sqlite", "old.sqlite")]
print(made)
"""


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def rename(package, folder, old, new):
    (package / folder / f"{old}.py").rename(package / folder / f"{new}.py")
    for file in package.rglob("*.py*"):
        if file.suffix != ".pyc":
            file.write_text(file.read_text().replace(f".{old} import", f".{new} import"))
    path = f"deap_ge.{folder.replace('/', '.')}"
    replace(package / "moved.py", "MODULES = {", f'MODULES = {{"{path}.{old}": "{path}.{new}",')


@pytest.mark.slow
def test_stored_work_outlives_a_renamed_module_and_a_new_setting(tmp_path):
    def work(source):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(source), str(ROOT)])}
        ended = run_python("-c", WORK, source, cwd=tmp_path, env=environment)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    assert work(ROOT) == "[4, 4, 0, 12, 0]"

    package = shutil.copytree(ROOT / "deap_ge", tmp_path / "later/deap_ge")
    shutil.copytree(ROOT / "grammars", package / "grammars")
    rename(package, "mappers/bits", "hierarchical", "nested")
    rename(package, "regression", "supervised", "labelled")
    rename(package, "study", "cell", "experiment")
    replace(package / "mappers/bits/nested.py", '"released"\n', '"released"\n    bias: int = 0\n')
    replace(package / "study/experiment.py", "Any, ...]\n", "Any, ...]\n    note: str = ''\n")
    assert work(package.parent) == "[0, 0, 0, 0, 0]"

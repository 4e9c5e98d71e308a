"""A run's state in one file: NumPy arrays and a JSON header, with no pickle."""

import io
import json
import os
import time
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..contracts import Population, Problem, Run, Setup
from ..errors import InputError
from ..files import write_whole
from .state import State

FORMAT, VERSION = "deap-ge checkpoint", 1

_SCALARS = ("seed", "generation", "evaluations", "improved", "stalled", "seconds")
_WORK_BETWEEN_SAVES = 20  # times the last save, so that saving takes 5% of a run at most


class Checkpoint:
    """The file that one run saves to and resumes from."""

    def __init__(self, path: str | os.PathLike[str], setup: Setup, size: int) -> None:
        self.path = Path(path)
        if not self.path.parent.is_dir():
            raise InputError(f"the checkpoint's folder {self.path.parent} does not exist")
        if not os.access(self.path.parent, os.W_OK):
            raise InputError(f"the checkpoint's folder {self.path.parent} cannot be written to")
        problem = setup.problem
        self._settings = {
            "representation": setup.representation.identity,
            "problem": (
                problem.identity
                if isinstance(problem, Problem)
                else getattr(problem, "__name__", type(problem).__name__)
            ),
            "preset": setup.preset,
            "weights": list(setup.weights),
            "population": int(size),
        }
        self._due = 0.0

    def save_if_due(self, state: State, hall_of_fame: Any) -> None:
        """Save, unless the last save was too recent."""
        if time.monotonic() >= self._due:
            self.save(state, hall_of_fame)

    def save(self, state: State, hall_of_fame: Any) -> None:
        """Replace the file in one step, so that a kill or a full disk leaves the last one."""
        started = time.monotonic()
        representation = state.best.setup.representation
        header = {"format": FORMAT, "version": VERSION, "settings": self._settings}
        header |= {name: getattr(state, name) for name in _SCALARS}
        header["records"] = state.records[: state.generation + 1]
        text = json.dumps(header, default=lambda value: np.asarray(value).tolist())
        arrays: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8)}
        arrays |= {f"memory/{name}": array for name, array in state.memory.items()}
        groups = {
            "population": (state.population.genotypes, state.population.fitness),
            "best": (state.best.genotypes, state.best.fitness),
        }
        if hall_of_fame:
            famous = list(hall_of_fame)
            groups["fame"] = (
                representation.pack(famous),
                np.array([i.fitness.values for i in famous]),
            )
        for group, (genotypes, fitness) in groups.items():
            arrays[f"{group}_fitness"] = fitness
            arrays |= {f"{group}/{k}": v for k, v in representation.to_arrays(genotypes).items()}

        content = io.BytesIO()
        np.savez(content, **arrays)
        try:
            write_whole(self.path, content.getvalue())
        except InputError as error:  # stopping would lose the very work that saving protects
            warnings.warn(f"the checkpoint was not saved: {error}", stacklevel=1)
        now = time.monotonic()
        self._due = now + _WORK_BETWEEN_SAVES * (now - started)

    def load(self, run: Run, seed: int | None, hall_of_fame: Any) -> State:
        """The saved state. The file is left alone if it is not this run's."""
        try:
            with self.path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                arrays = dict(archive)
            header = json.loads(arrays["header"].tobytes())
            self._check(header, seed)
            run.seed = header["seed"]
            if hall_of_fame is not None and "fame_fitness" in arrays:
                hall_of_fame.clear()
                for individual in reversed(_population(run, arrays, "fame").individuals()):
                    hall_of_fame.insert(individual)  # it goes before its equals
            return State(
                population=_population(run, arrays, "population"),
                best=_population(run, arrays, "best"),
                memory=_group(arrays, "memory"),
                records=header["records"],
                **{name: header[name] for name in _SCALARS},
            )
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{self.path} is damaged, or is not a checkpoint: {error}") from error

    def _check(self, header: dict[str, Any], seed: int | None) -> None:
        if header["format"] != FORMAT:
            raise InputError(f"{self.path} is not a checkpoint")
        if header["version"] > VERSION:
            raise InputError(
                f"{self.path} has checkpoint format {header['version']}, "
                f"and this deap-ge reads up to {VERSION}: upgrade it"
            )
        saved = header["settings"] | {"seed": header["seed"]}
        for name, value in (self._settings | ({} if seed is None else {"seed": seed})).items():
            if saved[name] != value:
                raise InputError(
                    f"{self.path} is from a run whose {name} was {saved[name]}, not {value}; "
                    "use that, or name another file"
                )


def _group(arrays: dict[str, Any], name: str) -> dict[str, Any]:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}


def _population(run: Run, arrays: dict[str, Any], name: str) -> Population:
    representation = run.setup.representation
    stored = representation.from_arrays(_group(arrays, name))
    # Kernels trust their input, so genotypes from a file go through `pack`'s checks.
    genotypes = representation.pack(run.setup.individuals(stored, arrays[f"{name}_fitness"]))
    return Population(run.setup, genotypes, run.express(genotypes), arrays[f"{name}_fitness"])

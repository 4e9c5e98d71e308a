"""Stackers by name, for commands and studies."""

from typing import Any

from deap_ge.errors import require_choice

from .base import BaseStacker
from .baselines import BestMeasure, MeanMeasure, RegressionStacker
from .gp import CartesianGPStacker, GrammarStacker, LinearGPStacker, TreeGPStacker
from .stacker import Stacker

METHODS: dict[str, type[BaseStacker]] = {
    "stacker": Stacker,
    "tree": TreeGPStacker,
    "linear": LinearGPStacker,
    "cartesian": CartesianGPStacker,
    "grammar": GrammarStacker,
    "lr": RegressionStacker,
    "best": BestMeasure,
    "mean": MeanMeasure,
}


def make_stacker(name: str, **settings: Any) -> BaseStacker:
    """The stacker with this name. Settings that only other stackers have are left out."""
    require_choice("method", name, METHODS)
    known = {setting for method in METHODS.values() for setting in method().get_params()}
    for setting in settings:
        require_choice("setting", setting, sorted(known))
    own = METHODS[name]().get_params()
    return METHODS[name](**{key: value for key, value in settings.items() if key in own})

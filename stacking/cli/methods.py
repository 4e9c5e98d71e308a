"""From methods' names and a command's options to estimators."""

from collections.abc import Sequence
from typing import Any

from deap_ge.errors import InputError, require_choice

from ..estimators import METHODS, Stacker, make_stacker
from ..estimators.stacker import without_poles
from ..fitness import METRICS
from ..raters.base import MAX_SIZE
from .options import refuse_options


def make_methods(
    names: Sequence[str], always: dict[str, Any], from_texts: bool, **options: Any
) -> dict[str, Any]:
    """An estimator for each name, with the settings that it has.

    An option that the user gave, and that none of these methods has, is refused.
    """
    require_choice("metric", always["metric"], METRICS)
    given = {
        option: value
        for option, value in options.items()
        if value is not None and value is not False
    }
    methods = {name: make_stacker(name, **always, **given) for name in names}
    for option in given:
        if not any(option in method.get_params() for method in methods.values()):
            takers = [name for name, kind in METHODS.items() if option in kind().get_params()]
            raise InputError(
                f"--{option.replace('_', '-')} is only for the methods {', '.join(takers)}"
            )
    if from_texts and isinstance(stacker := methods.get("stacker"), Stacker):
        without_poles(stacker.set_params(max_size=given.get("max_size", MAX_SIZE)))
    return methods


def matcher_settings(max_size: int | None, monotone: bool, **others: object) -> dict[str, Any]:
    """The settings of a formula for labels. Any of the others that was given is refused."""
    refuse_options("is not for labels; add --ratings to take two values for ratings", **others)
    return {"max_size": MAX_SIZE if max_size is None else max_size, "monotone": monotone}

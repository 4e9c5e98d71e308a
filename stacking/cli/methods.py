"""From methods' names and a command's options to estimators."""

from collections.abc import Sequence
from typing import Any

from deap_ge.errors import InputError, require_choice

from ..estimators import METHODS, make_stacker
from ..fitness import METRICS


def make_methods(names: Sequence[str], always: dict[str, Any], **options: Any) -> dict[str, Any]:
    """An estimator for each name, with the settings that it has.

    An option that the user gave, and that none of these methods has, is refused.
    """
    require_choice("metric", always["metric"], METRICS)
    given = {option: value for option, value in options.items() if value is not None}
    methods = {name: make_stacker(name, **always, **given) for name in names}
    for option in given:
        if not any(option in method.get_params() for method in methods.values()):
            takers = [name for name, kind in METHODS.items() if option in kind().get_params()]
            raise InputError(f"--{option} is only for the methods {', '.join(takers)}")
    return methods

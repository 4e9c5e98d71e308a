"""How an alias of a toolbox is read."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .overriding import is_current
from .steps import Step


def unwrap(alias: Callable[..., Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The function inside DEAP's partials, and their merged keywords."""
    keywords: dict[str, Any] = {}
    while isinstance(alias, partial) and not alias.args:
        keywords = alias.keywords | keywords
        alias = alias.func
    return alias, keywords


def built_in(alias: Any) -> Any:
    """The step behind an alias, with the alias's keywords; None for any other function.

    This tests the type, since DEAP copies a step's attributes onto a decorated alias.
    """
    function, keywords = unwrap(alias)
    if isinstance(function, Step) and is_current(type(function), "batch", "__call__"):
        return function.with_keywords(keywords)
    return None

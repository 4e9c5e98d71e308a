"""The languages that a model exports to."""

from collections.abc import Callable

from .c import to_c
from .java import to_java
from .latex import to_latex
from .predictor import Predictor
from .python import to_python, to_sympy

LANGUAGES: dict[str, Callable[[Predictor], str]] = {
    "python": to_python,
    "c": to_c,
    "java": to_java,
    "latex": to_latex,
    "sympy": to_sympy,
}

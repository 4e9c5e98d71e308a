"""The WHGE paper's nine benchmarks, by name."""

from collections.abc import Callable

from ..errors import require_choice
from . import curves
from .base import Benchmark
from .boolean import Multiplier, Parity
from .landscapes import KLandscapes
from .text import TargetText

_MAKERS: dict[str, Callable[[bool], Benchmark]] = {
    "mopm3": lambda as_run: Multiplier(3),
    "parity5": lambda as_run: Parity(5, xor=as_run),
    "klandscapes3": lambda as_run: KLandscapes(3),
    "klandscapes7": lambda as_run: KLandscapes(7),
    "text": lambda as_run: TargetText("Hello world!"),
    "keijzer6": curves.keijzer6,
    "nguyen7": curves.nguyen7,
    "pagie1": curves.pagie1,
    "vladislavleva4": curves.vladislavleva4,
}

BENCHMARKS = tuple(_MAKERS)


def benchmark(name: str, as_run: bool = False) -> Benchmark:
    """One of the WHGE paper's problems. All are minimised.

    Args:
        name: One of `BENCHMARKS`.
        as_run: Give what made the paper's tables, and not the problem as the field knows it.
            They differ for `parity5`, `keijzer6` and `pagie1`.
    """
    require_choice("benchmark", name, BENCHMARKS)
    return _MAKERS[name](bool(as_run))

"""How well a formula's outputs correlate with people's ratings."""

from .correlation import Correlation

__all__ = ["Correlation"]

"""How well a formula's outputs correlate with people's ratings."""

from .correlation import METRICS, Correlation

__all__ = ["METRICS", "Correlation"]

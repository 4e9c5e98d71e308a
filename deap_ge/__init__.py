"""Grammatical evolution for DEAP, on compiled kernels."""

import lazy_loader

from . import moved as _moved

_moved.install()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

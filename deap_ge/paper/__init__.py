"""The experiments of the WHGE paper (Bartoli, Castelli and Medvet), with its tables and figures."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

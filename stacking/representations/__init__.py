"""Tree, linear and Cartesian GP, as representations for `deap_ge.register`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

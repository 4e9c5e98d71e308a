"""Pairs of texts that people have rated, with the scores that this package computed for them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

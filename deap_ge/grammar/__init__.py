"""Grammars: their model, their readers, and the phenotypes and trees that they derive."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

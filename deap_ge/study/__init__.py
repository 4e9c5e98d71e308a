"""Grids of runs that are stored as they finish, resume, and spread over workers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The one form of a formula: its operators, its interpreter and its printers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

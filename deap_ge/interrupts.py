"""Ctrl-C while a kernel runs or is compiled.

Numba calls back into Python to hand over a kernel's arrays. That is where a waiting Ctrl-C would
be raised, and it would come out as a `SystemError`. LLVM calls back to hand over machine code,
and there it would be printed and lost.
"""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_CALLED_BACK = "numba.core.serialize", "llvmlite.binding"


@contextmanager
def clean_interrupts() -> Iterator[None]:
    """Hold Ctrl-C back until Numba has returned. A handler of the user's own is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _on_signal(number: int, frame: FrameType | None) -> None:
    _interrupt_if_clear(frame)
    sys.setprofile(_interrupt_if_clear)  # tries again at each call and return, until it raises


def _interrupt_if_clear(frame: FrameType | None, *event: object) -> None:
    modules = (str(caller.f_globals.get("__name__")) for caller, _ in traceback.walk_stack(frame))
    if not any(module.startswith(_CALLED_BACK) for module in modules):
        raise KeyboardInterrupt

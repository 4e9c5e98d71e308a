"""Hold each call of a forked process to its limits, from outside. This is for Linux."""

import mmap
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from .wire import KILLED, CallLimits, Lost

_OUT_OF_MEMORY = 125  # an exit status
_IDLE, _PAUSED = 0.0, float("inf")  # as deadlines
_LONGEST_SLEEP = 0.1
_AFTER_LOADING = 0.1  # seconds more for a call that loads a kernel, since it builds tables too
_DATA_PAGES = 5  # their place in /proc/self/statm


def lost_by(status: int) -> Lost:
    """The cause for a process's exit code, which is negative after a signal."""
    if status >= 0:
        return Lost("Exit", f"ended its process, with status {status}")
    if -status == signal.SIGKILL:
        return Lost(KILLED, "was killed from outside, perhaps for want of memory")
    return Lost("Crash", f"crashed ({signal.strsignal(-status) or f'signal {-status}'})")


def lost_to_time(limits: CallLimits) -> Lost:
    """The cause for a call that was stopped."""
    return Lost("Timeout", f"ran for more than timeout={limits.timeout:g} s")


class Watchdog:
    """Both sides of the fork. They share the time at which the call under way is to be stopped."""

    def __init__(self, limits: CallLimits, lifeline: int) -> None:
        from ..kernels.events import COMPILING_OR_LOADING, listen

        self._limits, self._lifeline = limits, lifeline
        self._deadline = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._needs_numba, self._statm = mmap.mmap(-1, 1), -1
        # Compiling a kernel, or loading one, is not the fault of the phenotype that comes first.
        listen(COMPILING_OR_LOADING, lambda _: self._pause(), self._resume)

    def run(self, work: Callable[[], object]) -> Lost:
        """Do endless work in a copy of this process, until one of its calls is lost.

        Raises:
            EOFError: If the caller has gone, or the copy died between calls.
        """
        self._deadline[0] = _IDLE
        if self._needs_numba[0]:
            _start_numba()
        ended, held = os.pipe()
        if not (child := os.fork()):
            try:
                os.setpgid(0, 0)  # so that the programs which it starts end with it
                self._statm = os.open("/proc/self/statm", os.O_RDONLY)
                work()
            finally:
                os._exit(1)
        os.close(held)
        try:
            is_late = self._watch(child, ended)
        finally:
            os.close(ended)
            for kill in (os.killpg, os.kill):
                with suppress(ProcessLookupError):
                    kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if self._deadline[0] == _IDLE:
            raise EOFError
        if is_late:
            return lost_to_time(self._limits)
        if status == _OUT_OF_MEMORY and self._limits.memory:
            return Lost("Memory", f"needed more than memory={self._limits.memory:,} bytes")
        return lost_by(status)

    def _watch(self, child: int, ended: int) -> bool:
        """Wait for the child to end or to be late, and say which."""
        sleep = min(self._limits.timeout or _LONGEST_SLEEP, _LONGEST_SLEEP)
        while True:
            left = self._deadline[0] - time.monotonic() if self._deadline[0] else sleep
            ready = select.select([ended, self._lifeline], [], [], min(max(left, 0), sleep))[0]
            if self._lifeline in ready:
                raise EOFError
            if ready or os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                return False
            if self._is_late():
                # Stopped first, so that it cannot be killed in the middle of a reply.
                os.kill(child, signal.SIGSTOP)
                os.waitid(os.P_PID, child, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                if self._is_late():
                    return True
                os.kill(child, signal.SIGCONT)

    def _is_late(self) -> bool:
        return bool(_IDLE < self._deadline[0] < time.monotonic())

    def call(self, function: Callable[[Any], Any], item: Any) -> Any:
        """In the child: one call, within the limits."""
        timeout = self._limits.timeout
        self._deadline[0] = _PAUSED if timeout is None else time.monotonic() + timeout
        self._limit_memory(self._limits.memory)
        try:
            return function(item)
        except MemoryError:
            if self._limits.memory:
                os._exit(_OUT_OF_MEMORY)
            raise
        finally:
            self._limit_memory(None)
            self._deadline[0] = _IDLE

    def _limit_memory(self, more: int | None) -> None:
        import resource

        if self._limits.memory:
            limit = hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            if more is not None:
                pages = int(os.pread(self._statm, 200, 0).split()[_DATA_PAGES])
                limit = pages * mmap.PAGESIZE + more
                limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))

    def _pause(self) -> None:
        self._needs_numba[0] = True
        self._left = self._deadline[0] - time.monotonic() if self._deadline[0] else None
        if self._left is not None:
            self._deadline[0] = _PAUSED
            self._limit_memory(None)

    def _resume(self) -> None:
        if self._left is not None:
            self._deadline[0] = time.monotonic() + self._left + _AFTER_LOADING
            self._limit_memory(self._limits.memory)


@cache
def _start_numba() -> None:
    """This takes most of a second, which each new copy would otherwise spend again."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()

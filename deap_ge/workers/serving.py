"""A worker's own side: load what is shared, then make calls until the caller goes.

With limits on Linux, the calls are made in a forked copy, which this process watches and replaces
within milliseconds. Otherwise it makes them itself, and the caller starts another if it dies.
"""

import faulthandler
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, NoReturn

from .watchdog import Watchdog
from .wire import LAST, MORE, CallLimits, Codec, Outbox, Raised, receive, send

# After this long, the rest of a chunk goes back to the caller, for whichever worker is free.
_HAND_BACK_SECONDS = 0.02


def serve(requests_end: int, replies_end: int, lifeline_end: int) -> NoReturn:
    """The whole life of a worker, given its ends of three pipes."""
    requests, replies, lifeline = map(_descriptor, (requests_end, replies_end, lifeline_end))
    with (
        suppress(EOFError, OSError),  # closing fails too, if the caller has died
        open(requests, "rb") as incoming,
        open(replies, "wb") as outgoing,
    ):
        payload, limits, forks = pickle.loads(receive(incoming))
        try:
            codec = Codec(pickle.loads(payload))
        except Exception as error:
            send(outgoing, pickle.dumps(Raised.of(error)))
            raise EOFError from None
        send(outgoing, pickle.dumps(None))
        if forks:
            watchdog, outbox = Watchdog(limits, lifeline), Outbox(outgoing)
            while True:
                lost = watchdog.run(lambda: _answer(incoming, outbox.send, codec, watchdog.call))
                outbox.send(LAST + codec.dumps(lost))
        threading.Thread(target=_end_with_the_caller, args=(lifeline,), daemon=True).start()
        _answer(incoming, partial(send, outgoing), codec, _Alarmed(limits).call)
    os._exit(0)


def _descriptor(end: int) -> int:
    if sys.platform == "win32":
        import msvcrt

        end = msvcrt.open_osfhandle(end, 0)
    os.set_inheritable(end, False)  # or a program that a fitness starts would keep the pipe open
    return end


def _answer(
    incoming: IO[bytes], post: Callable[[bytes], None], codec: Codec, call: Callable[..., Any]
) -> NoReturn:
    """Reply to each item with its result, and with whether another reply follows."""
    while True:
        message, started = receive(incoming), time.monotonic()
        try:
            function, items = codec.loads(message)
            for count, item in enumerate(items, 1):
                result = call(function, item)
                goes_on = count < len(items) and time.monotonic() - started < _HAND_BACK_SECONDS
                reply = (MORE if goes_on else LAST) + codec.dumps(result)
                _flush_prints()
                post(reply)
                if not goes_on:
                    break
        except (Exception, SystemExit) as error:
            post(LAST + codec.dumps(Raised.of(error)))


def _flush_prints() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _end_with_the_caller(lifeline: int) -> None:
    with suppress(OSError):
        os.read(lifeline, 1)  # nothing is ever sent: the system closes it, however the caller dies
    os._exit(1)


class _Alarmed:
    """Calls that end the process when their time is up. The alarm's thread needs no GIL."""

    def __init__(self, limits: CallLimits) -> None:
        self._timeout = limits.timeout
        self._nowhere = os.open(os.devnull, os.O_WRONLY)

    def call(self, function: Callable[[Any], Any], item: Any) -> Any:
        if self._timeout is None:
            return function(item)
        faulthandler.dump_traceback_later(self._timeout, file=self._nowhere, exit=True)
        try:
            return function(item)
        finally:
            faulthandler.cancel_dump_traceback_later()

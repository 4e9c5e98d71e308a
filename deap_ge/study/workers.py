"""Where runs are made: this process, local processes, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import loky

from ..errors import InputError, require_at_least

MAX_WORKERS = 1024
_CONNECT_SECONDS = 10
_POLL_SECONDS, _WITHOUT_WORKERS_SECONDS = 0.5, 20
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def open_executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Yield the executor that `--workers` and `--scheduler` name, and close it afterwards.

    Args:
        workers: Local processes; by default one for each core. 1 works in this process.
        scheduler: The address of a Dask scheduler, whose workers need deap-ge installed.
            Wrap a function in `Portable` if they cannot import it.
    """
    if scheduler is not None:
        if workers is not None:
            raise InputError("give workers or a scheduler, not both: a cluster has its own workers")
        with _cluster(scheduler) as executor:
            yield executor
    elif workers == 1:
        yield _ThisProcess()
    else:
        count = loky.cpu_count() if workers is None else workers
        require_at_least("workers", count, 1, MAX_WORKERS)
        processes = _Processes(count)
        try:
            yield processes
        finally:
            processes.stop()


def tasks_ahead(executor: Executor) -> int:
    """How many tasks keep an executor busy. Each holds its data, so they are not all queued."""
    return 4 * int(getattr(executor, "slots", 64))


def next_finished(ready: "SimpleQueue[Future[Any]]", executor: Executor) -> Future[Any]:
    """Wait for a task, but not for ever on a Dask cluster that has lost its last worker."""
    client = getattr(executor, "_client", None)
    if not hasattr(client, "nthreads"):
        return ready.get()
    alone = 0.0
    while alone < _WITHOUT_WORKERS_SECONDS:
        with suppress(Empty):
            future = ready.get(timeout=_POLL_SECONDS)
            vars(executor)["has_worked"] = True
            return future
        with suppress(OSError):  # a lost scheduler cancels the tasks, which ends the wait
            if client.nthreads():  # type: ignore[union-attr]
                vars(executor)["has_worked"], alone = True, 0.0
            elif getattr(executor, "has_worked", False):
                if not alone:
                    wait = f"waiting {_WITHOUT_WORKERS_SECONDS} s for another"
                    warnings.warn(f"the cluster has lost its last worker; {wait}", stacklevel=1)
                alone += _POLL_SECONDS
    raise ChildProcessError("the cluster has no workers left; what was finished is stored")


class _ThisProcess(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _Processes(ThreadPoolExecutor):
    """Processes with a pool each, since a death breaks a whole pool and all the tasks in it."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.slots = count
        self._pools: dict[int, Any] = {}
        self._guard = threading.Lock()
        self._stopped = False
        # Nothing is ever sent. The system closes this end when the caller dies, however it dies.
        self._lifeline, self._held = multiprocessing.Pipe(duplex=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, fn, args, kwargs)

    def stop(self) -> None:
        """End the processes now, whatever they are doing."""
        self.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            self._stopped = True
            pools = list(self._pools.values())
        for pool in pools:
            pool.shutdown(kill_workers=True)
        self.shutdown()
        self._held.close()
        self._lifeline.close()

    def _call(self, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        thread = threading.get_ident()
        try:
            with self._guard:
                if self._stopped:
                    raise RuntimeError("the workers were stopped")
                if thread not in self._pools:
                    self._pools[thread] = loky.ProcessPoolExecutor(
                        1, initializer=_serve, initargs=(self._lifeline,), env=_ONE_THREAD
                    )
                future = self._pools[thread].submit(fn, *args, **kwargs)
            return future.result()
        except BrokenExecutor as error:
            with self._guard:
                self._pools.pop(thread).shutdown(kill_workers=True)
            raise ChildProcessError(
                "the worker process died: it crashed, was killed or ran out of memory"
            ) from error


def _serve(lifeline: Any) -> None:
    """Leave Ctrl-C to the caller, and do not outlive a caller that is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'deap-ge[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            warnings.warn(f"the scheduler at {address} has no workers yet; waiting", stacklevel=1)
        executor = client.get_executor(pure=False)
        executor.has_worked = threads > 0
        executor.slots = max(threads, 16)  # room for workers that join later
        yield executor

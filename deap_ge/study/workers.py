"""Where runs are made: this process, local processes, or a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import loky

from ..errors import InputError, require_at_least

MAX_WORKERS = 1024
_CONNECT_SECONDS = 10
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

    def _call(self, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        thread = threading.get_ident()
        try:
            with self._guard:
                if self._stopped:
                    raise RuntimeError("the workers were stopped")
                if thread not in self._pools:
                    self._pools[thread] = loky.ProcessPoolExecutor(
                        1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
                    )
                future = self._pools[thread].submit(fn, *args, **kwargs)
            return future.result()
        except BrokenExecutor as error:
            with self._guard:
                self._pools.pop(thread).shutdown(kill_workers=True)
            raise ChildProcessError(
                "the worker process died: it crashed, was killed or ran out of memory"
            ) from error


def _serve(caller: int) -> None:
    """Leave Ctrl-C to the caller, and do not outlive a caller that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # A virtual environment on Windows puts a launcher between the two.
    parent = os.getppid() if os.name == "nt" else caller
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
        executor.slots = max(threads, 16)  # room for workers that join later
        yield executor

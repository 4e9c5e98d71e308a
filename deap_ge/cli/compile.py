"""`deap-ge compile`: fill the cache of kernels, so that no later command waits for them."""

import pkgutil
import sys
from concurrent.futures import as_completed

from ..errors import InputError
from ..installed import OUR_PACKAGES
from .ahead import rehearse
from .worker_options import WorkersOption


def compile_command(workers: WorkersOption = None) -> None:
    """Compile the kernels of deap-ge and gp-stack now, for this kind of processor."""
    import numba

    from ..kernels import new_stream
    from ..workers.executors import open_executor

    if numba.config.DISABLE_JIT:
        raise InputError("NUMBA_DISABLE_JIT is set, so nothing can be compiled")
    if new_stream.stats.cache_path is None:  # type: ignore[attr-defined]
        raise InputError("there is no folder to keep kernels in; name one in NUMBA_CACHE_DIR")
    jobs = rehearsals()
    with open_executor(workers) as executor:
        print(f"Compiling {len(jobs)} groups of kernels.", file=sys.stderr)
        started = (executor.submit(_rehearsed, *job) for job in jobs.items())
        # One worker is this process, where a job is done as soon as it is submitted.
        for count, done in enumerate(started if workers == 1 else as_completed(started), 1):
            print(f"{count:>3}/{len(jobs)}  {done.result()}", file=sys.stderr)
    processor = new_stream.targetctx.codegen().magic_tuple()[1]  # type: ignore[attr-defined]
    print(f"The kernels are compiled for this processor ({processor}), and cached.")


def rehearsals() -> dict[str, str]:
    """What each package's rehearsals cover, and their functions as `MODULE:FUNCTION`."""
    modules = [f"{package}.cli.rehearsals" for package in OUR_PACKAGES]
    return {
        topic: f"{module}:{function.__name__}"
        for module in modules
        for topic, function in pkgutil.resolve_name(f"{module}:REHEARSALS").items()
    }


def _rehearsed(topic: str, name: str) -> str:
    rehearse(name)
    return topic

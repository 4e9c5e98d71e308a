"""What a command says of an exception, in place of its traceback."""

import traceback

from ..errors import InputError
from ..installed import OUR_PACKAGES, is_installed_file, package_of

# These only call a command, which may be a user's own.
_CALLERS = ("deap_ge.cli.frame", "deap_ge.cli.table_options")


def describe(error: BaseException) -> str:
    """The cause in a line, with the place if that is in the user's own code."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        detail = f" ({error})" if str(error) else ""
        return f"out of memory{detail}; ask for a smaller population, genotype or table"
    place = _users_place(error)
    if isinstance(error, SystemExit):
        return f"{place or 'your code'} called sys.exit({error.code!r}) before the work was done"
    if isinstance(error, OSError) and not place:
        return str(error)
    raised = f"{type(error).__name__} ({' '.join(str(error).split())[:500]})"
    if place:
        return f"{place} raised {raised}"
    return f"unexpected {raised}; PYTHONDEVMODE=1 shows where"


def cut_work_short(stop: SystemExit) -> bool:
    """Whether an exit came from code that one of our commands called, and not from its end."""
    modules = (name for name, _, _ in _calls(stop))
    return any(package_of(name) in OUR_PACKAGES and name not in _CALLERS for name in modules)


def _users_place(error: BaseException) -> str | None:
    for module, file, line in reversed(_calls(error)):
        if not file.startswith("<") and not is_installed_file(module, file):
            return f"{file}, line {line},"
    return None


def _calls(error: BaseException) -> list[tuple[str, str, int]]:
    return [
        (frame.f_globals.get("__name__", ""), frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]

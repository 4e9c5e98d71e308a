"""Which functions of a phenotype cannot draw a random number, and so need no seed.

Seeding both global generators takes several times as long as a call of such a function.
"""

import builtins
import dis
import math
from types import CodeType, FunctionType
from typing import Any

from ..fingerprint import cell_value, code_in

_FUNCTIONS = (
    *(abs, all, any, bool, chr, dict, divmod, enumerate, filter, float, frozenset, int, len, list),
    *(map, max, min, ord, pow, range, repr, reversed, round, set, sorted, str, sum, tuple, zip),
    *(each for name, each in vars(math).items() if not name.startswith("_") and callable(each)),
)
_HARMLESS = frozenset(map(id, (math, *_FUNCTIONS)))
_ATTRIBUTES = {"text", "tokens"}.union(
    name for kind in (str, list, dict, set, math) for name in dir(kind) if not name.startswith("_")
)
_ATOMS = (type(None), bool, int, float, str, bytes)
_IMPORT = dis.opmap["IMPORT_NAME"]
_MOST_REACHED = 200


def cannot_draw(function: Any) -> bool:
    """Whether all that it can reach is a phenotype's text and tokens, constants and arithmetic.

    Whatever is not known to be harmless may draw. Globals can be rebound, so ask for each batch.
    """
    reached, seen = [function], set()
    for value in reached:  # it grows by what each one refers to
        if type(value) in _ATOMS or id(value) in _HARMLESS or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) in (tuple, list, set, frozenset) and len(value) <= _MOST_REACHED:
            reached += value
        elif type(value) is FunctionType:
            reached += map(cell_value, value.__closure__ or ())
            reached += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            reached += vars(value).values()
            for code in code_in(value.__code__):
                reached += _named(code, value.__globals__)
        else:
            return False
        if len(reached) > _MOST_REACHED:
            return False
    return True


def _named(code: CodeType, scope: dict[str, Any]) -> list[Any]:
    """The globals that some code may name. Any import or unknown attribute is a bare object."""
    found = [object()] if _IMPORT in code.co_code[::2] else []
    for name in code.co_names:
        attribute = None if name in _ATTRIBUTES else object()
        found.append(scope.get(name, vars(builtins).get(name, attribute)))
    return found

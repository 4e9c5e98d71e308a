"""The commonest built-in functions, written in place. Numba compiles each as a function."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.np import arrayobj


class Call(NamedTuple):
    """A call's signature, and what writes its code, given a context, a builder and the values."""

    signature: Any
    write: Callable[[Any, Any, Any, Any], Any]


def builtin_call(context: Any, function: Any, arguments: tuple[Any, ...]) -> Call | None:
    """How to call a function with arguments of these types; None leaves it to Numba."""
    resolve = _RESOLVERS.get(function)
    return resolve(context, *map(types.unliteral, arguments)) if resolve and arguments else None


def _int(context: Any, number: Any, *base: Any) -> Call | None:
    if base or not isinstance(number, types.Integer | types.Float | types.Boolean):
        return None
    whole = number if isinstance(number, types.Integer) else types.intp
    return Call(whole(whole), lambda context, builder, signature, values: values[0])


def _extreme(beats: str, context: Any, *numbers: Any) -> Call | None:
    """Of whole numbers only: what becomes of NaN is for Numba to say."""
    if len(numbers) < 2 or not all(isinstance(number, types.Integer) for number in numbers):
        return None
    whole = context.unify_types(*numbers)
    if not isinstance(whole, types.Integer):
        return None

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compare = builder.icmp_signed if whole.signed else builder.icmp_unsigned
        return reduce(lambda best, x: builder.select(compare(beats, x, best), x, best), values)

    return Call(whole(*[whole] * len(numbers)), write)


def _new_array(cleared: bool, context: Any, shape: Any, *dtype: Any) -> Call | None:
    item, ndim = parse_dtype(dtype[0]) if dtype else types.float64, parse_shape(shape)
    if item is None or ndim is None or len(dtype) > 1:
        return None
    kind = types.Array(item, ndim, "C")

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lengths = arrayobj._parse_shape(context, builder, shape, values[0])
        array = arrayobj._empty_nd_impl(context, builder, kind, lengths)
        if cleared:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    return Call(kind(shape, *dtype), write)


_RESOLVERS: dict[Any, Callable[..., Call | None]] = {
    int: _int,
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    np.empty: partial(_new_array, False),
    np.zeros: partial(_new_array, True),
}

"""The interpreter's few steps that work on raw memory, a vector at a time.

Each takes an array first, only for its dtype. The addresses must come from arrays that are alive.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .columns import VECTOR_BYTES
from .lanes import Lanes, Writer
from .table import OPERATORS


@intrinsic  # type: ignore[untyped-decorator]
def apply(
    typer: Any, like: Any, op: Any, target: Any, length: Any, sources: Any, masks: Any
) -> Any:
    """Apply an operator to `length` bytes, at least one vector, of up to three operands.

    An operand whose mask is 0 is one vector, which is read again and again.
    """

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        writer = Writer(context, builder, np.dtype(like.dtype.name))
        _, op, target, length, sources, masks = arguments
        operands = [
            *zip(*(cgutils.unpack_tuple(builder, x) for x in (sources, masks)), strict=True)
        ]
        done = builder.append_basic_block()
        switch = builder.switch(op, done)
        for operator in OPERATORS.values():
            case = builder.append_basic_block()
            switch.add_case(int(operator.code), case)
            builder.position_at_end(case)
            start, step = length.type(0), length.type(VECTOR_BYTES)
            with cgutils.for_range_slice(builder, start, length, step) as (offset, _):
                lanes = [
                    writer.load(builder.add(source, builder.and_(offset, mask)))
                    for source, mask in operands[: operator.arity]
                ]
                writer.store(operator.numpy(*lanes), builder.add(target, offset))
            builder.branch(done)
        builder.position_at_end(done)

    three = types.UniTuple(types.int64, 3)
    return types.void(like, types.int64, types.int64, types.int64, three, three), write


@intrinsic  # type: ignore[untyped-decorator]
def broadcast(typer: Any, like: Any, target: Any, value: Any) -> Any:
    """Fill one vector with a number."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        writer = Writer(context, builder, np.dtype(like.dtype.name))
        _, target, value = arguments
        vector = ir.Constant(writer.floats, None)
        for lane in range(writer.count):
            vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
        writer.store(Lanes(writer, vector), target)

    return types.void(like, types.int64, like.dtype), write


@intrinsic  # type: ignore[untyped-decorator]
def copy(typer: Any, like: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy some numbers."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (builder.inttoptr(x, cgutils.voidptr_t) for x in arguments[1:3])
        cgutils.raw_memcpy(builder, target, source, arguments[3], like.dtype.bitwidth // 8)

    return types.void(like, types.int64, types.int64, types.int64), write

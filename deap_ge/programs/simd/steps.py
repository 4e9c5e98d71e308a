"""The interpreter's few steps that work on raw memory, a vector at a time.

Each takes an array first, only for its dtype. The addresses must come from arrays that are alive.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..columns import VECTOR_BYTES
from ..table import OPERATORS
from .lanes import Lanes, Writer


@intrinsic  # type: ignore[untyped-decorator]
def apply(
    typer: Any, like: Any, op: Any, target: Any, length: Any, sources: Any, masks: Any
) -> Any:
    """Apply an operator to `length` bytes, at least one vector, of up to three operands.

    An operand whose mask is 0 is one vector, which is read again and again. No code is written for
    an operator that needs more operands than there are.
    """

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        writer = Writer(context, builder, np.dtype(like.dtype.name))
        _, op, target, length, sources, masks = arguments
        operands = [
            *zip(*(cgutils.unpack_tuple(builder, x) for x in (sources, masks)), strict=True)
        ]
        done = builder.append_basic_block()
        switch = builder.switch(op, done)
        for operator in (each for each in OPERATORS.values() if each.arity <= len(operands)):
            case = builder.append_basic_block()
            switch.add_case(int(operator.code), case)
            builder.position_at_end(case)
            with _each_vector(builder, length) as offset:
                lanes = [
                    writer.load(builder.add(source, builder.and_(offset, mask)))
                    for source, mask in operands[: operator.arity]
                ]
                writer.store(operator.numpy(*lanes), builder.add(target, offset))
            builder.branch(done)
        builder.position_at_end(done)

    each = types.UniTuple(types.int64, len(sources))
    return types.void(like, types.int64, types.int64, types.int64, each, each), write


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
def copy(typer: Any, like: Any, target: Any, length: Any, source: Any, mask: Any) -> Any:
    """Write exactly `length` bytes of an operand."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        writer = Writer(context, builder, np.dtype(like.dtype.name))
        _, target, length, source, mask = arguments
        whole = builder.and_(length, length.type(-VECTOR_BYTES))
        with (
            builder.if_then(cgutils.is_not_null(builder, whole)),
            _each_vector(builder, whole) as offset,
        ):
            lanes = writer.load(builder.add(source, builder.and_(offset, mask)))
            writer.store(lanes, builder.add(target, offset))
        places = builder.add(target, whole), builder.add(source, builder.and_(whole, mask))
        pointers = [builder.inttoptr(place, cgutils.voidptr_t) for place in places]
        cgutils.raw_memcpy(builder, *pointers, builder.sub(length, whole), 1)

    return types.void(like, *[types.int64] * 4), write


@contextmanager
def _each_vector(builder: Any, length: Any) -> Iterator[Any]:
    """A loop over the offsets of the vectors in `length` bytes. It always runs once."""
    before, loop, done = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    offset = builder.phi(length.type)
    offset.add_incoming(length.type(0), before)
    yield offset
    following = builder.add(offset, length.type(VECTOR_BYTES))
    offset.add_incoming(following, builder.block)
    builder.cbranch(builder.icmp_signed("<", following, length), loop, done)
    builder.position_at_end(done)

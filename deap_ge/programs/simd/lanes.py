"""NumPy expressions as vector instructions.

Arithmetic on `Lanes` computes nothing: it writes the LLVM instructions that will. So running an
operator's NumPy meaning on `Lanes` compiles it, and the interpreter needs no second definition.
LLVM splits the vectors to fit the processor, so results do not depend on which it is.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...kernels import FloatArray
from ..columns import VECTOR_BYTES
from . import division, exponential, sine

_FLOAT_INSTRUCTIONS = {
    np.add: "fadd",
    np.subtract: "fsub",
    np.multiply: "fmul",
    np.divide: "fdiv",
    np.negative: "fneg",
}
_INTEGER_INSTRUCTIONS: dict[np.ufunc, str] = {
    np.add: "add",
    np.subtract: "sub",
    np.left_shift: "shl",
    np.right_shift: "ashr",
    np.bitwise_and: "and_",
    np.bitwise_or: "or_",
    np.bitwise_xor: "xor",
}
_INTRINSICS = {
    np.copysign: "copysign",
    np.rint: "rint",
    np.sqrt: "sqrt",
    np.absolute: "fabs",
    np.floor: "floor",
    np.ceil: "ceil",
}
_COMPARISONS: dict[np.ufunc, str] = {
    np.less: "<",
    np.less_equal: "<=",
    np.greater: ">",
    np.greater_equal: ">=",
    np.equal: "==",
    np.not_equal: "!=",
}
# Functions built from others. Any function that no table here lists goes lane by lane.
COMPOSITES: dict[np.ufunc, Callable[..., Any]] = {
    np.square: lambda a: a * a,
    np.reciprocal: lambda a: 1 / a,
    np.isnan: lambda a: a != a,
    np.sign: lambda a: np.where(a > 0, 1, np.where(a < 0, -1, np.abs(a))),
    np.logical_and: lambda a, b: (a != 0) & (b != 0),
    np.logical_or: lambda a, b: (a != 0) | (b != 0),
    np.logical_xor: lambda a, b: (a != 0) ^ (b != 0),
    np.logical_not: lambda a: a == 0,
    np.remainder: division.remainder,
    np.floor_divide: division.floor_divide,
    np.sin: sine.sin,
    np.cos: sine.cos,
    np.exp: exponential.exp,
    np.log: exponential.log,
}


class Writer:
    """Where instructions go, and the type of float that they work on."""

    def __init__(self, context: Any, builder: Any, dtype: np.dtype[Any]) -> None:
        self.context, self.builder, self.dtype = context, builder, dtype
        self.count = VECTOR_BYTES // dtype.itemsize
        self.scalar = from_dtype(dtype)
        self.floats = ir.VectorType(context.get_value_type(self.scalar), self.count)
        self.integers = ir.VectorType(ir.IntType(8 * dtype.itemsize), self.count)

    def load(self, address: Any) -> "Lanes":
        """The vector at an address."""
        return Lanes(self, self.builder.load(self._pointer(address), align=self.dtype.itemsize))

    def store(self, lanes: "Lanes", address: Any) -> None:
        """Put a vector at an address, with truth values as 1 and 0."""
        floats = lanes if lanes.is_float else lanes.where(1, 0)
        self.builder.store(floats.value, self._pointer(address), align=self.dtype.itemsize)

    def lift(self, item: Any, vector_type: Any) -> Any:
        """The LLVM value of some lanes, or of a number in every lane."""
        if isinstance(item, Lanes):
            return item.value
        number = float(self.dtype.type(item)) if vector_type == self.floats else int(item)
        return ir.Constant(vector_type, [number] * self.count)

    def intrinsic(self, name: str, *operands: Any) -> "Lanes":
        """One of LLVM's functions of floats."""
        signature = ir.FunctionType(self.floats, [self.floats] * len(operands))
        name = f"llvm.{name}.v{self.count}f{8 * self.dtype.itemsize}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        values = [self.lift(operand, self.floats) for operand in operands]
        return Lanes(self, self.builder.call(function, values))

    def _pointer(self, address: Any) -> Any:
        return self.builder.inttoptr(address, self.floats.as_pointer())


class Lanes(NDArrayOperatorsMixin):
    """A vector of floats, integers or truth values, in code that is being compiled."""

    def __init__(self, writer: Writer, value: Any) -> None:
        self.writer, self.value = writer, value

    @property
    def is_float(self) -> bool:
        return bool(self.value.type == self.writer.floats)

    def reinterpreted(self) -> "Lanes":
        """The same bits: floats as integers, or integers as floats."""
        other = self.writer.integers if self.is_float else self.writer.floats
        return Lanes(self.writer, self.writer.builder.bitcast(self.value, other))

    def where(self, chosen: Any, otherwise: Any) -> "Lanes":
        """Choose between two floats in each lane."""
        writer, truth = self.writer, self != 0 if self.is_float else self
        values = [writer.lift(item, writer.floats) for item in (truth, chosen, otherwise)]
        return Lanes(writer, writer.builder.select(*values))

    def rarely(
        self, compute: Callable[[], Sequence["Lanes"]], usual: Sequence["Lanes"]
    ) -> list["Lanes"]:
        """`where` for several values at once, which are computed only if some lane is true."""
        builder = self.writer.builder
        before = builder.block
        with builder.if_then(cgutils.is_not_null(builder, self._flags()), likely=False):
            mixed = [self.where(*pair) for pair in zip(compute(), usual, strict=True)]
            after = builder.block
        merged = [builder.phi(self.writer.floats) for _ in usual]
        for phi, old, new in zip(merged, usual, mixed, strict=True):
            phi.add_incoming(old.value, before)
            phi.add_incoming(new.value, after)
        return [Lanes(self.writer, phi) for phi in merged]

    def look_up(self, table: FloatArray) -> list["Lanes"]:
        """Each column of a table, at the rows that these integers name."""
        writer, builder = self.writer, self.writer.builder
        floats = ir.Constant.literal_array(
            [writer.floats.element(x) for x in table.ravel().tolist()]
        )
        memory = cgutils.global_constant(builder, "table", floats)
        columns = [ir.Constant(writer.floats, None)] * table.shape[1]
        for lane in map(cgutils.int32_t, range(writer.count)):
            row = builder.extract_element(self.value, lane)
            first = builder.mul(row, row.type(len(columns)))
            for i, column in enumerate(columns):
                cell = builder.gep(memory, [row.type(0), builder.add(first, row.type(i))])
                columns[i] = builder.insert_element(column, builder.load(cell), lane)
        return [Lanes(writer, column) for column in columns]

    def patched(self, wanted: "Lanes", ufunc: np.ufunc, *operands: "Lanes") -> "Lanes":
        """These lanes, but with the C library's value of a function in those that are wanted."""
        writer, builder = self.writer, self.writer.builder
        signature = writer.scalar(*[writer.scalar] * len(operands))
        function = writer.context.get_function(ufunc, signature)
        result = cgutils.alloca_once(builder, writer.floats)
        builder.store(self.value, result)
        flags = wanted._flags()
        with builder.if_then(cgutils.is_not_null(builder, flags), likely=False):
            left = cgutils.alloca_once_value(builder, flags)
            loop, done = builder.append_basic_block(), builder.append_basic_block()
            builder.branch(loop)
            builder.position_at_end(loop)
            flags = builder.load(left)
            lane = builder.cttz(flags, cgutils.true_bit)
            scalars = [builder.extract_element(operand.value, lane) for operand in operands]
            value = function(builder, scalars)
            builder.store(builder.insert_element(builder.load(result), value, lane), result)
            flags = builder.and_(flags, builder.sub(flags, flags.type(1)))
            builder.store(flags, left)
            builder.cbranch(cgutils.is_not_null(builder, flags), loop, done)
            builder.position_at_end(done)
        return Lanes(writer, builder.load(result))

    def _flags(self) -> Any:
        return self.writer.builder.bitcast(self.value, ir.IntType(self.writer.count))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return args[0].where(*args[1:]) if function is np.where else NotImplemented

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        writer, builder = self.writer, self.writer.builder
        values = [writer.lift(item, self.value.type) for item in inputs]
        if not self.is_float:
            return Lanes(writer, getattr(builder, _INTEGER_INSTRUCTIONS[ufunc])(*values))
        if ufunc in _FLOAT_INSTRUCTIONS:
            return Lanes(writer, getattr(builder, _FLOAT_INSTRUCTIONS[ufunc])(*values))
        if ufunc in _COMPARISONS:
            compare = builder.fcmp_unordered if ufunc is np.not_equal else builder.fcmp_ordered
            return Lanes(writer, compare(_COMPARISONS[ufunc], *values))
        if ufunc in _INTRINSICS:
            return writer.intrinsic(_INTRINSICS[ufunc], *inputs)
        if ufunc in COMPOSITES:
            return COMPOSITES[ufunc](*inputs)
        # Where every operand is NaN, so is the result.
        wanted = (inputs[0] == inputs[0]) | (inputs[-1] == inputs[-1])
        return self.patched(wanted, ufunc, *inputs)

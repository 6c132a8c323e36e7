"""Sixteen numbers at a time: the vector operations that the engine is written in.

A *lane array* is a pointer to rows of LANES numbers, and a row fits in the CPU's SIMD registers.
Rows can be added and multiplied. The same code also runs on a pointer to single numbers, so one
recurrence serves a panel of nodes and a single pair.

As in `pointers.py`, each operation is written once in plain Python and once in LLVM.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from verbkern.kernels.engine.jit import compiles, helper
from verbkern.kernels.engine.pointers import Pointer, PointerType, reinterpreted

LANES = 16


def as_lanes(numbers: Pointer) -> Pointer:
    """View single numbers as rows of LANES."""
    return numbers[: len(numbers) // LANES * LANES].reshape(-1, LANES)


def flat(lanes: Pointer) -> Pointer:
    """View a lane array as single numbers."""
    return lanes.reshape(-1)


def fill(like: Pointer, number: float) -> Any:
    """Return `number` in the shape and precision of an item of `like`."""
    return np.full(like.shape[1:], number, like.dtype)[()]


def converted(value: Any, like: Pointer) -> Any:
    """Return a lane row of float32 in the precision of `like`."""
    return value.astype(like.dtype)


def replace_between(value: Any, low: Any, high: Any, new: Any) -> Any:
    """Replace the numbers that lie strictly between `low` and `high` by `new`."""
    return np.where((low < value) & (value < high), new, value)


@helper  # so that its long code is generated once, and not at each call
def transpose(source: Pointer, source_rows: Pointer, target: Pointer, target_rows: Pointer) -> None:
    """Transpose the square made of LANES rows of `source` into LANES rows of `target`."""
    _turn(source, source_rows, target, target_rows)


def _turn(source: Pointer, source_rows: Pointer, target: Pointer, target_rows: Pointer) -> None:
    target[target_rows[:LANES]] = source[source_rows[:LANES]].T


def lane_rows_for(count: int) -> int:
    """Return how many rows of a lane array hold `count` numbers."""
    return (count + LANES - 1) // LANES


class _Vector(types.Type):
    """The Numba type of one row of a lane array, which LLVM holds as a SIMD vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


compiles(as_lanes, lambda numbers: PointerType(_Vector(numbers.dtype)), PointerType)(reinterpreted)
compiles(flat, lambda lanes: PointerType(lanes.dtype.dtype), PointerType)(reinterpreted)


@compiles(lane_rows_for, lambda count: types.int64, types.Integer)
def _lane_rows_for(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.udiv(builder.add(args[0], args[0].type(LANES - 1)), args[0].type(LANES))


def _shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), picks)
    return builder.shuffle_vector(left, right, mask)


@compiles(fill, lambda like, number: like.dtype, PointerType, types.Number)
def _fill(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    item = signature.return_type
    if not isinstance(item, _Vector):
        return context.cast(builder, args[1], signature.args[1], item)
    number = context.cast(builder, args[1], signature.args[1], item.dtype)
    empty = ir.Constant(ir.VectorType(number.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, number, cgutils.int32_t(0))
    return _shuffle(builder, first, empty, [0] * LANES)


@compiles(converted, lambda value, like: like.dtype, _Vector, PointerType)
def _converted(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fpext(args[0], context.get_value_type(signature.return_type))


@compiles(replace_between, lambda value, low, high, new: value, *[types.Any] * 4)
def _replace_between(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value, low, high, new = args
    above, below = builder.fcmp_ordered("<", low, value), builder.fcmp_ordered("<", value, high)
    return builder.select(builder.and_(above, below), new, value)


@compiles(_turn, lambda source, source_rows, target, target_rows: types.none, *[PointerType] * 4)
def _transpose(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def places(lanes: Any, rows: Any) -> list[Any]:
        numbers = (builder.load(cgutils.gep(builder, rows, lane)) for lane in range(LANES))
        return [builder.gep(lanes, [number]) for number in numbers]

    rows = [builder.load(place, align=4) for place in places(*args[:2])]
    # Each round swaps one bit of the row number with the same bit of the lane number.
    for bit in (1 << power for power in range(LANES.bit_length() - 1)):
        low = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
        high = [pick + bit for pick in low]
        rows = [
            _shuffle(builder, rows[row & ~bit], rows[row | bit], high if row & bit else low)
            for row in range(LANES)
        ]
    for row, place in zip(rows, places(*args[2:]), strict=True):
        builder.store(row, place, align=4)
    return context.get_dummy_value()


def _arithmetic(operation: Any, instruction: str) -> None:
    """Make a Python operator work lane by lane on two `_Vector`s."""

    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Vector) and left == right else None

    @compiles(operation, typer, _Vector, _Vector)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])  # allows fused multiply-add


_arithmetic(operator.add, "fadd")
_arithmetic(operator.mul, "fmul")

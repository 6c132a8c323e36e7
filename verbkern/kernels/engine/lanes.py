"""Sixteen numbers at a time: the vector operations that the engine is written in.

A *lane array* has shape (n, LANES), and one of its rows fits in the CPU's SIMD registers. Given a
1-D array instead, `load`, `store` and `fill` move single numbers, so the same recurrence serves a
panel of nodes and a single pair.

Each operation is written twice. The plain Python function says what it does, and runs when
NUMBA_DISABLE_JIT is set. The `@compiles` function further down generates the same operation in
LLVM, for compiled code.
"""

from __future__ import annotations

import operator
import threading
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from verbkern.kernels.engine.jit import borrowed_array, compiles

LANES = 16
_INT32 = ir.IntType(32)
_counter_lock = threading.Lock()


def load(array: np.ndarray, row: int) -> Any:
    return array[row].copy()


def store(array: np.ndarray, row: int, value: Any) -> None:
    array[row] = value


def fill(like: np.ndarray, number: float) -> Any:
    """Return `number` in the shape and precision of a row of `like`."""
    return np.full(like.shape[1:], number, like.dtype)[()]


def flat(array: np.ndarray) -> np.ndarray:
    """View a lane array as single numbers. Numba's `reshape` would call into C."""
    return array.reshape(-1)


def zero_below(value: Any, bound: Any) -> Any:
    """Replace the numbers under `bound` by 0."""
    return np.where(value < bound, 0, value)


def round_down(value: Any, exact: Any, bound: Any) -> Any:
    """Replace the numbers that lie between `exact` and `bound` by `exact`."""
    return np.where((exact < value) & (value < bound), exact, value)


def transpose(
    source: np.ndarray,
    source_rows: np.ndarray,
    source_shift: int,
    target: np.ndarray,
    target_rows: np.ndarray,
    target_shift: int,
) -> None:
    """Transpose the square made of LANES rows of `source` into LANES rows of `target`."""
    target[target_rows[:LANES] + target_shift] = source[source_rows[:LANES] + source_shift].T


def fetch_and_add(counters: np.ndarray, which: int, amount: int) -> int:
    """Add to a counter that threads share, and return what it held before."""
    with _counter_lock:
        counters[which] += amount
        return int(counters[which]) - amount


def lane_array(rows: int, dtype: Any) -> np.ndarray:
    """Allocate a lane array whose rows do not straddle cache lines."""
    flat = np.empty((rows + 1) * LANES, dtype)
    skip = -flat.ctypes.data % 64 // flat.itemsize
    return flat[skip : skip + rows * LANES].reshape(rows, LANES)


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


def _row_type(array: Any) -> Any:
    return _Vector(array.dtype) if array.ndim == 2 else array.dtype


def _row_pointer(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    row_type = context.get_value_type(_row_type(kind))
    return builder.gep(builder.bitcast(data, row_type.as_pointer()), [row])


def _shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT32, LANES), picks))


@compiles(load, lambda array, row: _row_type(array), types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.load(_row_pointer(context, builder, signature.args[0], args[0], row), align=4)


@compiles(store, lambda array, row, value: types.none, types.Array, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row = context.cast(builder, args[1], signature.args[1], types.intp)
    builder.store(args[2], _row_pointer(context, builder, signature.args[0], args[0], row), align=4)
    return context.get_dummy_value()


@compiles(fill, lambda like, number: _row_type(like), types.Array, types.Number)
def _fill(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    like = signature.args[0]
    number = context.cast(builder, args[1], signature.args[1], like.dtype)
    if like.ndim == 1:
        return number
    empty = ir.Constant(ir.VectorType(number.type, LANES), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, number, _INT32(0)), empty, [0] * LANES)


@compiles(flat, lambda array: array.copy(ndim=1), types.Array)
def _flat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = context.make_array(signature.args[0])(context, builder, args[0])
    return borrowed_array(context, builder, signature.return_type, lanes.data, lanes.nitems)


@compiles(zero_below, lambda value, bound: value, types.Any, types.Any)
def _zero_below(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", *args), args[0].type(None), args[0])


@compiles(round_down, lambda value, exact, bound: value, types.Any, types.Any, types.Any)
def _round_down(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value, exact, bound = args
    above, below = builder.fcmp_ordered("<", exact, value), builder.fcmp_ordered("<", value, bound)
    return builder.select(builder.and_(above, below), exact, value)


@compiles(
    transpose,
    lambda source, source_rows, source_shift, target, target_rows, target_shift: types.none,
    *[types.Array, types.Array, types.Integer] * 2,
)
def _transpose(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def pointers(first: int) -> list[Any]:
        kinds, (array, rows, shift) = signature.args[first:], args[first : first + 3]
        shift = context.cast(builder, shift, kinds[2], types.intp)
        found = []
        for lane in range(LANES):
            row = builder.load(_row_pointer(context, builder, kinds[1], rows, cgutils.intp_t(lane)))
            row = builder.add(context.cast(builder, row, kinds[1].dtype, types.intp), shift)
            found.append(_row_pointer(context, builder, kinds[0], array, row))
        return found

    rows = [builder.load(pointer, align=4) for pointer in pointers(0)]
    # Each round swaps one bit of the row number with the same bit of the lane number.
    for bit in (1 << power for power in range(LANES.bit_length() - 1)):
        low = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
        high = [pick + bit for pick in low]
        rows = [
            _shuffle(builder, rows[row & ~bit], rows[row | bit], high if row & bit else low)
            for row in range(LANES)
        ]
    for row, pointer in zip(rows, pointers(3), strict=True):
        builder.store(row, pointer, align=4)
    return context.get_dummy_value()


@compiles(
    fetch_and_add, lambda counters, which, amount: types.int64, types.Array, *[types.Integer] * 2
)
def _fetch_and_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    counter = _row_pointer(context, builder, signature.args[0], args[0], args[1])
    return builder.atomic_rmw("add", counter, args[2], "seq_cst")


def _arithmetic(operation: Any, instruction: str) -> None:
    """Make a Python operator work lane by lane on two `_Vector`s."""

    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Vector) and left == right else None

    @compiles(operation, typer, _Vector, _Vector)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])  # allows fused multiply-add


_arithmetic(operator.add, "fadd")
_arithmetic(operator.mul, "fmul")

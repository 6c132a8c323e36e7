"""Arrays as bare pointers, and the *pool* from which compiled code takes its working arrays.

A Numba array is seven values, and each index is tested for being negative. A pointer is one value,
so code that uses pointers compiles in a fraction of the time, and runs faster. It allows `p[i]`,
`p[i] = x` and `p[i:]`, and knows no length. Integers are stored in 32 bits, and read as 64.

Each operation is written twice. The plain Python function says what it does, and runs when
NUMBA_DISABLE_JIT is set, with NumPy views for pointers. The `@compiles` function generates the same
operation in LLVM.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from verbkern.kernels.engine.jit import compiles

Pointer = Any  # a `PointerType` in compiled code, and otherwise an array


def pointer(array: np.ndarray) -> Pointer:
    """Point to the first number of a contiguous array."""
    return array.reshape(-1)


def as_keys(integers: Pointer) -> Pointer:
    """View each two 32-bit integers as one 64-bit key."""
    return integers[: len(integers) // 2 * 2].view(np.uint64)


def prefetch(place: Pointer) -> None:
    """Start to load some memory into the CPU's cache. The place need not be valid."""


def open_pool(array: np.ndarray) -> Pointer:
    """Start to hand out an int32 array. `pool[0]` is the next free place, and `pool[1]` the end."""
    array[:2] = 2, len(array)
    return array


def empty(pool: Pointer, count: int) -> Pointer:
    """Take `count` integers from a pool. They hold whatever was there before."""
    taken = pool[pool[0] :][:count].reshape(count)
    pool[0] += count
    return taken


def zeros(pool: Pointer, count: int) -> Pointer:
    """Take `count` zeros from a pool."""
    (taken := empty(pool, count))[:] = 0
    return taken


class PointerType(types.Type):
    """The Numba type of a pointer to numbers, or to rows of lanes."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Pointer({dtype})")

    @property
    def item(self) -> Any:
        """The type that reading gives. With one integer type, each helper compiles only once."""
        return types.int64 if self.dtype == types.int32 else self.dtype


@register_model(PointerType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: PointerType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.dtype).get_value_type().as_pointer())


def _result_of_indexing(place: Any, index: Any) -> Any:
    if not isinstance(place, PointerType):
        return None
    return place if isinstance(index, types.SliceType) else place.item


@compiles(operator.getitem, _result_of_indexing, PointerType, types.Any)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index = signature.args
    if isinstance(index, types.SliceType):
        return builder.gep(args[0], [context.make_helper(builder, index, args[1]).start])
    place = builder.gep(args[0], [context.cast(builder, args[1], index, types.intp)])
    return context.cast(builder, builder.load(place, align=4), kind.dtype, kind.item)


@compiles(
    operator.setitem,
    lambda place, index, value: types.none if isinstance(place, PointerType) else None,
    PointerType,
    types.Integer,
    types.Any,
)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index, value = signature.args
    place = builder.gep(args[0], [context.cast(builder, args[1], index, types.intp)])
    builder.store(context.cast(builder, args[2], value, kind.dtype), place, align=4)
    return context.get_dummy_value()


@compiles(pointer, lambda array: PointerType(array.dtype), types.Array)
def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, args[0]).data


def reinterpreted(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Generate the same address as a pointer of another type."""
    return builder.bitcast(args[0], context.get_value_type(signature.return_type))


compiles(as_keys, lambda integers: PointerType(types.uint64), PointerType)(reinterpreted)


@compiles(prefetch, lambda place: types.none, PointerType)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    # The three numbers mean: for reading, into the second-level cache, as data.
    options = map(cgutils.int32_t, (0, 2, 1))
    builder.call(function, [builder.bitcast(args[0], cgutils.voidptr_t), *options])
    return context.get_dummy_value()


@compiles(open_pool, lambda array: PointerType(array.dtype), types.Array)
def _open_pool(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    builder.store(cgutils.int32_t(2), array.data)
    builder.store(builder.trunc(array.nitems, cgutils.int32_t), cgutils.gep(builder, array.data, 1))
    return array.data


@compiles(empty, lambda pool, count: pool, PointerType, types.Integer)
def _empty(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pool, count = args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    used, end = (
        builder.sext(builder.load(cgutils.gep(builder, pool, n)), count.type) for n in (0, 1)
    )
    stop = builder.add(used, count)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", stop, end)):
        context.call_conv.return_user_exc(builder, MemoryError, ("the engine's pool is too small",))
    builder.store(builder.trunc(stop, cgutils.int32_t), pool)
    return builder.gep(pool, [used])


@compiles(zeros, lambda pool, count: pool, PointerType, types.Integer)
def _zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    taken = _empty(context, builder, signature, args)
    count = context.cast(builder, args[1], signature.args[1], types.intp)
    cgutils.memset(builder, taken, builder.mul(count, count.type(4)), 0)
    return taken

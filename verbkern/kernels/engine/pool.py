"""Working arrays for compiled code, cut one after another from a pool of int32."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from verbkern.kernels.engine.jit import borrowed_array, compiles

# Planning takes at most about 40 numbers for each node, and 16 for each group.
_FOR_EACH_NODE, _FOR_EACH_GROUP = 48, 20


def pool_size(nodes: int, groups: int = 0) -> int:
    return _FOR_EACH_NODE * nodes + _FOR_EACH_GROUP * groups + 256


def new_pool(size: int) -> np.ndarray:
    """`pool[0]` counts the numbers in use, so setting it to 0 frees them all."""
    pool = np.empty(size, np.int32)
    pool[0] = 0
    return pool


def zeros(pool: np.ndarray, count: int) -> np.ndarray:
    """Take `count` zeros. They borrow the pool's memory, so they must not outlive it."""
    taken = pool[pool[0] + 1 :][:count].reshape(count)
    pool[0] += count
    taken[:] = 0
    return taken


@compiles(zeros, lambda pool, count: pool, types.Array, types.Integer)
def _zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Numba lets no function return a slice unless it counts references, so build one by hand."""
    kind, count = signature.args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    pool = context.make_array(kind)(context, builder, args[0])
    used = builder.sext(builder.load(pool.data), count.type)
    stop = builder.add(used, count)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", stop, pool.nitems)):
        context.call_conv.return_user_exc(builder, MemoryError, ("the engine's pool is too small",))
    builder.store(builder.trunc(stop, pool.data.type.pointee), pool.data)
    data = builder.gep(pool.data, [builder.add(used, count.type(1))])
    cgutils.memset(builder, data, builder.mul(count, pool.itemsize), 0)
    return borrowed_array(context, builder, kind, data, count)

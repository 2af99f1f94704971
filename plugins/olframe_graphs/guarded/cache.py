"""Keep a large graph's scattered rows from stalling the processor."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Indices = NDArray[np.int32]

LINE = 16
"""The single-precision numbers in a cache line."""


def aligned_zeros(rows: int, columns: int) -> Singles:
    """A table that starts on a cache line, so that a row touches no more lines than it fills."""
    flat = np.zeros(rows * columns + LINE, dtype=np.float32)
    start = -(flat.ctypes.data // flat.itemsize) % LINE
    return flat[start : start + rows * columns].reshape(rows, columns)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        to_read, into_every_level, as_data = map(cgutils.int32_t, (0, 3, 1))
        hint = [address, to_read, into_every_level, as_data]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in hint])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), hint)

    return types.void(array, types.intp), emit


prefetch: Any = intrinsic(_prefetch)
"""In a kernel, ``prefetch(array, i)`` hints that ``array.flat[i]`` is needed soon. Any ``i`` is safe."""

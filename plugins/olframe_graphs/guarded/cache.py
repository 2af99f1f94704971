"""Lay out a large graph's rows, and fetch them early, so that they do not stall the processor."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

import olframe

Singles = NDArray[np.float32]
Indices = NDArray[np.int32]
Records = NDArray[Any]

LINE = 16
"""The single-precision numbers in a cache line."""

lean = olframe.kernel(fastmath=True, _nrt=False, no_cfunc_wrapper=True)
"""For a kernel that makes no array. It spends no time on counting references to its arguments."""
inner = olframe.kernel(fastmath=True, _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""For one that only other kernels call, which then compiles sooner."""


def aligned_zeros(rows: int, row: DTypeLike) -> NDArray[Any]:
    """A table that starts on a cache line, so that a row touches no more lines than it fills."""
    flat = np.zeros(rows * np.dtype(row).itemsize // 4 + LINE, dtype=np.float32)
    return np.ndarray(rows, row, flat, offset=-flat.ctypes.data % (4 * LINE))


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

"""Read and change a real or complex Hermitian matrix that is stored as

    Σ = (the lower triangle in ``panels``) + leftᵀ·right

``panels`` is flat. Each run of ``PANEL`` rows is a rectangle, wide enough to reach the diagonal, that BLAS
can update in place; what lies above the diagonal is never read. ``left`` and ``right`` are the first
``held`` rows of ``pending[0]`` and ``pending[1]``: the changes that are held back.
"""

from typing import Any, TypeAlias

import numba
from numpy.typing import NDArray

import olframe

Array: TypeAlias = NDArray[Any]

PANEL = 128
PADDING = 8
"""Keeps a column's entries from falling in one set of the processor's cache."""

# These kernels allocate nothing, and counting references to their arrays would take most of a small round.
lean = olframe.kernel(_nrt=False, fastmath={"contract"})
inner = olframe.kernel(_nrt=False, fastmath={"contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def bind(kernel: Any, *example: Any) -> Any:
    """A kernel compiled for arguments of exactly these types, which it then takes on trust.

    Finding the types anew at each call would take a fifth of a small round.
    """
    return kernel.compile(tuple(map(numba.typeof, example))) if hasattr(kernel, "compile") else kernel


@lean
def start(row: int) -> int:
    """Where a row begins in ``panels``."""
    panel = row // PANEL
    before = PANEL * (PANEL * panel * (panel + 1) // 2 + PADDING * panel)
    return before + (row - panel * PANEL) * ((panel + 1) * PANEL + PADDING)


@inner
def entry(panels: Array, pending: Array, held: int, i: int, j: int) -> Any:
    """Σᵢⱼ."""
    row, column = (i, j) if i >= j else (j, i)
    value = panels[start(row) + column]
    for q in range(held):
        value += pending[0, q, row] * pending[1, q, column]
    return value if i >= j else value.conjugate()


@lean
def read_two(
    panels: Array, pending: Array, held: int, side: int, i: int, j: int, row_i: Array, row_j: Array
) -> None:
    """Write rows ``i`` and ``j`` of Σ. Two at a time share each pass over the held changes."""
    for row, out in ((i, row_i), (j, row_j)):
        stored = panels[start(row) :]
        for column in range(row + 1):
            out[column] = stored[column]
        for column in range(row + 1, side):
            out[column] = panels[start(column) + row].conjugate()
    for q in range(0, held, 2):
        one, two = pending[1, q], pending[1, q + 1]
        i_one, i_two = pending[0, q, i], pending[0, q + 1, i]
        j_one, j_two = pending[0, q, j], pending[0, q + 1, j]
        for column in range(side):
            a, b = one[column], two[column]
            row_i[column] += i_one * a + i_two * b
            row_j[column] += j_one * a + j_two * b


@inner
def apply(panels: Array, pending: Array, held: int, side: int) -> None:
    """Add the held changes to the triangle. For a small matrix this beats a call to BLAS."""
    for q in range(0, held, 2):
        one, two = pending[1, q], pending[1, q + 1]
        for row in range(side):
            stored = panels[start(row) :]
            a, b = pending[0, q, row], pending[0, q + 1, row]
            for column in range((row | 15) + 1):  # whole vectors: overshooting the diagonal is harmless
                stored[column] += a * one[column] + b * two[column]

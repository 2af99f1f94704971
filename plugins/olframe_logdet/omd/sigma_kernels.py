"""Read and change a real or complex Hermitian matrix that is stored as

    Σ = (the lower triangle in ``panels``) + leftᵀ·right

``panels`` is flat. Each run of ``PANEL`` rows is a rectangle, wide enough to reach the diagonal and stored
column by column, that BLAS can update in place; what lies above the diagonal is never read. ``left`` and
``right`` are the first ``held`` rows of ``pending[0]`` and ``pending[1]``: the changes that are held back.
"""

from typing import Any

from numpy.typing import NDArray

import olframe

type Array = NDArray[Any]

PANEL = 96
"""Low enough that a row spans few pages of memory, and no power of 2, which would crowd the cache."""

# These kernels allocate nothing, and counting references to their arrays would take most of a small round.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
lean = olframe.kernel(**_OPTIONS, fastmath={"contract"})
inner = olframe.kernel(**_OPTIONS, fastmath={"contract"}, no_cpython_wrapper=True)
summing = olframe.kernel(**_OPTIONS, fastmath={"contract", "reassoc"}, no_cpython_wrapper=True)
unfused = olframe.kernel(**_OPTIONS)
spliced = olframe.kernel(**_OPTIONS, inline="always")


@inner
def place(row: int, column: int) -> int:
    """Where an entry of the lower triangle lies in ``panels``."""
    panel = row // PANEL
    return PANEL * (PANEL * panel * (panel + 1) // 2 + column - panel) + row


@inner
def entry(panels: Array, pending: Array, held: int, i: int, j: int) -> Any:
    """Σᵢⱼ."""
    row, column = (i, j) if i >= j else (j, i)
    value = panels[place(row, column)]
    for q in range(held):
        value += pending[0, q, row] * pending[1, q, column]
    return value if i >= j else value.conjugate()


@lean
def read_two(
    panels: Array, pending: Array, held: int, side: int, i: int, j: int, row_i: Array, row_j: Array
) -> None:
    """Write rows ``i`` and ``j`` of Σ. Two at a time share each pass over the held changes."""
    for row, out in ((i, row_i), (j, row_j)):
        stored = panels[place(row, 0) :]
        for column in range(row + 1):
            out[column] = stored[column * PANEL]
        top = row + 1
        while top < side:  # the rest mirrors a column, which is contiguous within each panel
            bottom = (top // PANEL + 1) * PANEL
            stored, part = panels[place(top, row) :], out[top : bottom if bottom < side else side]
            for at in range(len(part)):
                part[at] = stored[at].conjugate()
            top = bottom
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
    """Add the held changes to a matrix of one panel, where this beats a call to BLAS."""
    height = (side + 15) & ~15  # whole vectors: it does no harm to overshoot the diagonal or the last row
    for q in range(0, held, 2):
        one, two = pending[0, q], pending[0, q + 1]
        for column in range(side):
            a, b, stored = pending[1, q, column], pending[1, q + 1, column], panels[column * PANEL :]
            for row in range(height):
                stored[row] += a * one[row] + b * two[row]

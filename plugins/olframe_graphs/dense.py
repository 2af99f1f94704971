"""The inverse of a Laplacian plus a diagonal, held once in memory."""

from typing import Any

import numpy as np

import olframe

_BLOCK = 256


def inverse(matrix: Any, who: str) -> olframe.Floats:
    """The dense inverse of a sparse positive definite matrix."""
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(matrix.toarray(order="F"), overwrite_a=True)
    if failed:
        raise olframe.SolverError(f"{who}: the edge weights span too many orders of magnitude to invert")
    lower = lapack.dpotri(factor, overwrite_c=True)[0].T
    for start in range(0, len(lower), _BLOCK):
        block, rest = slice(start, start + _BLOCK), slice(start + _BLOCK, None)
        lower[block, block] += np.tril(lower[block, block], -1).T
        lower[block, rest] = lower[rest, block].T
    return lower

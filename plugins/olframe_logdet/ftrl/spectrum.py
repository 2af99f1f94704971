"""What the solvers and the certificate need of a symmetric matrix's eigenvalues."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dsyevd

import olframe
from olframe import Floats
from olframe_logdet.ftrl.regularisers import Regulariser


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, rising, and the eigenvectors as rows. ``matrix`` is overwritten."""
    values, vectors, failed = dsyevd(matrix.T, overwrite_a=True)
    if failed:
        raise olframe.SolverError("LAPACK found no eigenvalues")
    return values, vectors.T


def _threshold(exceeds: Callable[[float], bool], near: float) -> float:
    """A point just past which ``exceeds`` turns false for good; infinite if it never turns."""
    with np.errstate(all="ignore"):
        reach = 1.0
        while exceeds(near + reach) or not exceeds(near - reach):
            reach *= 4
            if reach > 1e30:
                return math.inf
        low, high = -reach, reach
        while high - low > 1e-10 * reach:
            middle = (low + high) / 2
            low, high = (middle, high) if exceeds(near + middle) else (low, middle)
    return near + high


def shift_to_trace(regulariser: Regulariser, w: Floats, trace: float) -> float:
    """The t at which the maximisers of w - t add up to ``trace``, or a hair less."""
    t = _threshold(lambda t: not regulariser.maximiser(w - t, 0.0).sum() <= trace, float(w.max()))
    if t == math.inf:
        raise olframe.SolverError(
            f"no shift gives {type(regulariser).__name__}'s maximisers the trace {trace}"
        )
    return t


def kink(regulariser: Regulariser) -> float:
    """The w below which the maximiser is 0, whatever ρ."""
    return -_threshold(lambda t: regulariser.maximiser(np.array([-t]), 0.0)[0] != 0, 0.0)


def derivatives(regulariser: Regulariser) -> tuple[float, float]:
    """The maximiser's first two derivatives where it is 1, as it is at the uniform distribution."""
    w, h = -shift_to_trace(regulariser, np.zeros(1), 1), 1e-4
    below, at, above = regulariser.maximiser(np.array([w - h, w, w + h]), 0.0).tolist()
    return (above - below) / (2 * h), (above - 2 * at + below) / h**2


def conjugate(regulariser: Regulariser, w: Floats, trace: float) -> tuple[float, float]:
    """A tight upper bound on ⟨M, Z⟩ + R(Z) over Z ⪰ 0 of that trace, and the trace's multiplier.

    ``w`` holds the eigenvalues of M.
    """
    t = shift_to_trace(regulariser, w, trace)
    with np.errstate(all="ignore"):
        z = regulariser.maximiser(w - t, 0.0)
    return float(t * trace + (w - t) @ z + regulariser.value(z).sum()), t

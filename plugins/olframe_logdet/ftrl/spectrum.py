"""What the solvers and the certificate need of a symmetric matrix's eigenvalues."""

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


def shift_to_trace(regulariser: Regulariser, w: Floats, trace: float) -> float:
    """The least t, to nine digits, at which the maximisers of w - t add up to no more than ``trace``."""

    def too_large(t: float) -> bool:
        return not regulariser.maximiser(w - t, 0.0).sum() <= trace

    with np.errstate(all="ignore"):
        top, reach = float(w[-1]), 1.0
        while too_large(top + reach) or not too_large(top - reach):
            reach *= 4
            if reach > 1e30:
                raise olframe.SolverError(f"the maximiser of {type(regulariser).__name__} fits no trace")
        low, high = -reach, reach
        while high - low > 1e-9 * reach:
            middle = (low + high) / 2
            low, high = (middle, high) if too_large(top + middle) else (low, middle)
    return top + high


def conjugate(regulariser: Regulariser, matrix: Floats, trace: float) -> float:
    """An upper bound, tight to rounding, on ⟨matrix, Z⟩ + R(Z) over Z ⪰ 0 of the given trace."""
    w = np.linalg.eigvalsh(matrix)
    t = shift_to_trace(regulariser, w, trace)
    with np.errstate(all="ignore"):
        z = regulariser.maximiser(w - t, 0.0)
    return float(t * trace + (w - t) @ z + regulariser.value(z).sum())

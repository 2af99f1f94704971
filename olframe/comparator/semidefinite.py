"""A certified upper end for a quadratic form over unit vectors.

Let S be symmetric, with a block of rows for each item and zero diagonal blocks, and let each item hold a
unit vector zᵢ. For any y with Diag(y) - S ⪰ 0, zᵀSz ≤ Σy. A low-rank solution of the semidefinite
relaxation suggests y, and a Cholesky factorisation proves that y, raised a little, is feasible.
"""

import math
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse

from olframe.base.aliases import Floats, Ints
from olframe.base.kernels import kernel
from olframe.base.threads import one_blas_thread

_LARGEST_RANK = 32
_WORK = 4e9  # multiplications that the low-rank solver may spend
_SWEEPS = 25  # between looks at the objective
_OVERSHOOT = 0.7


def most_rows(needed: int, quick: bool) -> int:
    """The side of the largest matrix to factorise. One of 10,240 takes 0.8 GB and ten seconds, which pays
    only if it covers every item."""
    return 1024 if quick else 10_240 if needed <= 10_240 else 4096


class Relaxation:
    """Bounds zᵀSz for the sparse matrix S, in which each item has ``width`` consecutive rows.

    ``vectors`` has a row for each row of S, and reaches ``value``.
    """

    def __init__(self, matrix: Any, width: int, quick: bool) -> None:
        matrix = scipy.sparse.csr_array(matrix, dtype=np.float64)
        self._scale, self._width = abs(matrix.data).max(initial=0), width
        self.vectors: Floats = np.ones((matrix.shape[0], 1))
        if self._scale:
            self._matrix = matrix / self._scale
            self.vectors = _low_rank_solution(self._matrix, width, quick)
        self.value = float(np.vdot(self.vectors, matrix @ self.vectors))

    def upper(self) -> float:
        """No unit vectors give more. This is the costly step."""
        with one_blas_thread():
            return self._scale * _certify(self._matrix, self.vectors, self._width) if self._scale else 0.0


@kernel(fastmath=True)
def _align(vectors: Floats, pull: Floats, starts: Ints, columns: Ints, values: Floats, sweeps: int) -> None:
    """Turn each item's block of ``vectors`` toward the pull of the others, and a little past it."""
    width, rank = pull.shape
    for _ in range(sweeps):
        for first in range(0, len(vectors), width):
            size = 0.0
            for row in range(width):
                for axis in range(rank):
                    pull[row, axis] = 0.0
                for at in range(starts[first + row], starts[first + row + 1]):
                    value, other = values[at], vectors[columns[at]]
                    for axis in range(rank):
                        pull[row, axis] += value * other[axis]
                for axis in range(rank):
                    size += pull[row, axis] ** 2
            if size < 1e-200:
                continue
            scale, size = (1 + _OVERSHOOT) / math.sqrt(size), 0.0
            for row in range(width):
                for axis in range(rank):
                    pull[row, axis] = scale * pull[row, axis] - _OVERSHOOT * vectors[first + row, axis]
                    size += pull[row, axis] ** 2
            scale = 1 / math.sqrt(size)
            for row in range(width):
                for axis in range(rank):
                    vectors[first + row, axis] = scale * pull[row, axis]


def _low_rank_solution(matrix: Any, width: int, quick: bool) -> Floats:
    rows = matrix.shape[0]
    rank = min(_LARGEST_RANK, math.isqrt(2 * rows) + 2)
    vectors = np.random.default_rng(0).standard_normal((rows // width, width * rank))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).reshape(rows, rank)
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    looks = _WORK / (16 if quick else 1) / (_SWEEPS * rank * (matrix.nnz + 4 * rows))
    value = -math.inf
    for _ in range(max(1, int(looks))):
        _align(vectors, np.empty((width, rank)), starts, columns, matrix.data, _SWEEPS)
        previous, value = value, float(np.vdot(vectors, matrix @ vectors))
        if value - previous <= (1e-4 if quick else 1e-6) * abs(value):
            break
    return vectors


def _certify(matrix: Any, vectors: Floats, width: int) -> float:
    """Σy for the first feasible y = (the solution's multipliers) + t·degrees, as t climbs a ladder."""
    rows = len(vectors)
    multipliers = (vectors * (matrix @ vectors)).reshape(rows // width, -1).sum(axis=1)
    degrees = abs(matrix).sum(axis=1).reshape(-1, width).max(axis=1)
    degrees[degrees == 0] = degrees.max() * 1e-12
    roots = np.repeat(np.sqrt(degrees), width)
    scaling = scipy.sparse.diags_array(1 / roots)
    excess = (scaling @ (matrix - scipy.sparse.diags_array(np.repeat(multipliers, width))) @ scaling).tocsr()
    # The top eigenvalue on the span of the solution is too low, but it tells where the ladder starts.
    basis = np.linalg.qr(roots[:, None] * vectors)[0]
    estimate = np.linalg.eigvalsh(basis.T @ (excess @ basis))[-1]
    shift = max(1.5 * estimate, 2e-5 * multipliers.sum() / degrees.sum(), 1e-9)
    dense = np.empty((rows, rows))
    while True:  # Gershgorin's discs make any shift above 1 + width feasible
        (-excess).toarray(out=dense)
        dense.flat[:: rows + 1] += shift
        if scipy.linalg.lapack.dpotrf(dense.T, lower=True, overwrite_a=True, clean=False)[1] == 0:
            rounding = 4 * rows**2 * np.finfo(float).eps * (1 + shift)
            return float(multipliers.sum() + (shift + rounding) * degrees.sum())
        shift *= 3


def core(pairs: Ints, weights: Floats, size: int) -> tuple[Ints, Ints]:
    """The ``size`` items that carry most weight, and the pairs' places among them (-1 outside)."""
    load = np.bincount(pairs.ravel(), np.repeat(abs(weights), pairs.shape[1]))
    heaviest = np.sort(np.argsort(-load, kind="stable")[:size])
    places = np.full(len(load), -1)
    places[heaviest] = np.arange(len(heaviest))
    return heaviest, places[pairs]

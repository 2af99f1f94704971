"""Coordinates in which the vertices of a community lie close together."""

from typing import Any

import numpy as np

import olframe
from olframe_graphs.guarded.cache import LINE, Indices, Singles, aligned_zeros, prefetch

DIMENSION = 32
_SWEEPS_PER_DOUBLING = 1.8
"""The more vertices, the more noise a community has to stand out from."""
_LEAST_POWER = 10
_ROUNDING = 1e-11
"""A direction with less of the variance is lost in single precision."""
_BLOCK = 2**14
_LOOK_AHEAD = 16


def embed(starts: olframe.Ints, heads: Indices, weights: Singles, degrees: olframe.Floats) -> Singles:
    """Estimates of a lazy walk's leading eigenvectors, each scaled by a power of its eigenvalue.

    The walk smooths random vectors, and the Rayleigh-Ritz method finds the best estimates in their span.
    Degrees are padded a little, so that dangling pieces do not take over. The first eigenvector says only how
    central a vertex is, so it is cut down to the size of the second. Rows end with a length of at most 1.
    """
    scale = ((degrees + 0.1 * degrees.mean()) ** -0.5).astype(np.float32)
    walk = weights * np.repeat(scale, np.diff(starts)) * scale[heads]
    points, smoothed = (aligned_zeros(len(degrees), (np.float32, DIMENSION)) for _ in range(2))
    np.random.default_rng(0).standard_normal(dtype=np.float32, out=smoothed)
    sweeps = round(_SWEEPS_PER_DOUBLING * np.log2(len(degrees)))
    for _ in range(sweeps + 1):
        points, smoothed = smoothed, points
        _smooth(starts, heads, walk, points, smoothed)

    variances, axes = np.linalg.eigh(_inner_products(points, points))
    is_kept = variances > _ROUNDING * variances[-1]
    whitening = axes * is_kept / np.sqrt(np.where(is_kept, variances, 1))
    values, turn = np.linalg.eigh(whitening.T @ _inner_products(points, smoothed) @ whitening)
    lengths = (np.maximum(values, 0) / values[-1]) ** max(sweeps / 2, _LEAST_POWER)
    lengths[-1] = min(1, 1.5 * lengths[-2])
    points = np.matmul(points, (whitening @ turn * lengths).astype(np.float32), out=smoothed)
    squares = np.einsum("ij,ij->i", points, points)
    points /= np.sqrt(squares + 0.25 * np.median(squares) + 1e-30)[:, None]
    return points


def _inner_products(left: Singles, right: Singles) -> Any:
    """Of their columns, in double precision."""
    blocks = (slice(at, at + _BLOCK) for at in range(0, len(left), _BLOCK))
    return sum(left[block].T.astype(np.float64) @ right[block].astype(np.float64) for block in blocks)


@olframe.kernel(fastmath=True)
def _smooth(starts: olframe.Ints, heads: Indices, walk: Singles, points: Singles, out: Singles) -> None:
    total = np.empty(DIMENSION, dtype=np.float32)
    for u in range(len(points)):
        for j in range(DIMENSION):
            total[j] = np.float32(0.5) * points[u, j]
        for edge in range(starts[u], starts[u + 1]):
            later = DIMENSION * np.int64(heads[min(edge + _LOOK_AHEAD, len(heads) - 1)])
            for line in range(0, DIMENSION, LINE):
                prefetch(points, later + line)
            weight, v = walk[edge], np.uint32(heads[edge])
            for j in range(DIMENSION):
                total[j] += weight * points[v, j]
        for j in range(DIMENSION):
            out[u, j] = total[j]

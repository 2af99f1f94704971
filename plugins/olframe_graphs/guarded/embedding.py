"""Coordinates in which the vertices of a community lie close together."""

from __future__ import annotations

from typing import Any

import numpy as np

import olframe
from olframe_graphs.guarded.cache import LINE, Indices, Singles, aligned_zeros, prefetch

DIMENSION = 32
_SWEEPS = 20
_BLOCK = 2**14
_LOOK_AHEAD = 16


def embed(starts: olframe.Ints, heads: Indices, weights: Singles, degrees: olframe.Floats) -> Singles:
    """Random vectors, smoothed by a lazy walk until the leading eigenvectors are what is left.

    Degrees are padded a little, so that dangling pieces do not take over. The first eigenvector says only how
    central a vertex is, so it is cut down to the size of the second. Rows end with a length of at most 1.
    """
    scale = ((degrees + 0.1 * degrees.mean()) ** -0.5).astype(np.float32)
    walk = weights * np.repeat(scale, np.diff(starts)) * scale[heads]
    points, spare = (aligned_zeros(len(degrees), (np.float32, DIMENSION)) for _ in range(2))
    np.random.default_rng(0).standard_normal(dtype=np.float32, out=points)
    for _ in range(_SWEEPS):
        _smooth(starts, heads, walk, points, spare)
        points, spare = spare, points

    blocks: Any = (points[at : at + _BLOCK].astype(np.float64) for at in range(0, len(points), _BLOCK))
    variances, axes = np.linalg.eigh(sum(block.T @ block for block in blocks))
    axes[:, -1] *= min(1, 1.5 * np.sqrt(max(variances[-2], 0) / variances[-1]))
    points = np.matmul(points, axes.astype(np.float32), out=spare)
    squares = np.einsum("ij,ij->i", points, points)
    points /= np.sqrt(squares + 0.5 * np.median(squares) + 1e-30)[:, None]
    return points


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

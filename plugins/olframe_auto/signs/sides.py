"""Split a signed graph into two sides: exactly where a component is balanced, and else by a heuristic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import olframe

Array = NDArray[Any]

_WORK = 1e7  # sweeps × edges
_FEWEST_SWEEPS, _MOST_SWEEPS = 4, 100
_MOMENTUM = 0.85
_VOTES = 8


def leanings(low: Array, high: Array, weights: Array, vectors: Array) -> olframe.Floats:
    """Each item's side, times how firmly its edges put it there, from 0 to 1. With no edges that is 0.

    An edge joins ``low`` and ``high``. ``vectors`` is a rough solution of the max-cut SDP, a row per item.

    >>> path = np.array([0, 1]), np.array([1, 2]), np.array([1.0, -1.0])
    >>> (np.sign(found := leanings(*path, np.eye(3))) * np.sign(found[0])).tolist()
    [1.0, 1.0, -1.0]
    """
    n = len(vectors)
    exact = _balanced(low, high, weights < 0, n)
    graph = sparse.csr_array((weights, (low, high)), shape=(n, n))
    graph = graph + graph.T
    degrees = abs(graph).sum(axis=1)
    sides = exact if exact.all() else np.where(exact, exact, _rounded(graph, degrees, vectors))
    return sides * (np.maximum(sides * (graph @ sides), 0) + 0.5 * (degrees > 0)) / (degrees + 1.0) + 0.0


def _balanced(low: Array, high: Array, opposed: Array, n: int) -> olframe.Floats:
    """±1 in each component where every edge can be satisfied, and 0 elsewhere.

    Give an item a node for each side, and join the nodes that an edge allows together. A component is
    balanced if an item's two nodes stay apart.
    """
    starts = np.concatenate([2 * low, 2 * low + 1])
    ends = np.concatenate([2 * high + opposed, 2 * high + ~opposed])
    cover = sparse.csr_array((np.ones(len(starts), bool), (starts, ends)), shape=(2 * n, 2 * n))
    del starts, ends  # this is where a large model needs the most memory
    parts = connected_components(cover, directed=False)[1]
    return np.sign(parts[1::2] - parts[::2], dtype=np.float64)


def _rounded(graph: Any, degrees: Array, vectors: Array) -> olframe.Floats:
    """Ascend the SDP, cut across the main axis, then let items change sides where their edges say so."""
    vectors = previous = _unit(vectors)
    for _ in range(int(np.clip(_WORK / graph.nnz, _FEWEST_SWEEPS, _MOST_SWEEPS))):
        pull = graph @ vectors / (degrees[:, None] + 1e-3)
        vectors, previous = _unit(vectors + pull + _MOMENTUM * (vectors - previous)), vectors
    sides = np.where(vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -1] < 0, -1.0, 1.0)
    coins = np.random.default_rng(0)  # two neighbours that always moved at once could swap for ever
    for _ in range(_VOTES):
        unhappy = np.flatnonzero(sides * (graph @ sides) < 0)
        sides[unhappy[coins.random(len(unhappy)) < 0.7]] *= -1
    return sides


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(np.einsum("ic,ic->i", vectors, vectors) + 1e-12)[:, None]

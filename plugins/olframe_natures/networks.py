"""Random graphs, each with a labeling that cuts few of its edges."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from olframe import Ints

Shape = Literal["path", "grid", "tree", "blocks"]
_Network = tuple[Ints, Ints, Ints]  # the two ends of each edge, and a label per vertex

BLOCK_DEGREE = 10
BLOCK_CROSSING = 0.1


def _path(n: int, rng: np.random.Generator) -> _Network:
    """One switch, somewhere in the middle half."""
    vertices = np.arange(n)
    return vertices[:-1], vertices[1:], 1 * (vertices >= n * rng.uniform(0.25, 0.75))


def _grid(n: int, rng: np.random.Generator) -> _Network:
    """A square filled row by row, and split between two columns."""
    width, vertices = math.isqrt(n - 1) + 1, np.arange(n)
    across, down = vertices[1:][vertices[1:] % width > 0], vertices[width:]
    labels = 1 * (vertices % width >= width * rng.uniform(0.25, 0.75))
    return np.concatenate([across - 1, down - width]), np.concatenate([across, down]), labels


def _tree(n: int, rng: np.random.Generator) -> _Network:
    """Each vertex hangs from an earlier one. The subtree nearest to half of the vertices is cut off."""
    children = np.arange(1, n)
    parents = rng.integers(children)
    parent_of, sizes = [0, *parents.tolist()], [1] * n
    for vertex in range(n - 1, 0, -1):
        sizes[parent_of[vertex]] += sizes[vertex]
    labels = [0] * n
    top = int(np.abs(np.array(sizes) - n / 2).argmin())
    for vertex in range(top, n):
        labels[vertex] = int(vertex == top or labels[parent_of[vertex]])
    return parents, children, np.array(labels)


def _blocks(n: int, rng: np.random.Generator) -> _Network:
    """Two communities of equal size, with a tenth of the edges between them."""
    members, half, edges = rng.permutation(n), (n + 1) // 2, n * BLOCK_DEGREE // 2
    labels = np.zeros(n, dtype=np.int64)
    labels[members[half:]] = 1
    first = rng.integers(n, size=edges)
    side = labels[first] ^ (rng.random(edges) < BLOCK_CROSSING)
    place = np.where(side, half + rng.integers(max(n - half, 1), size=edges), rng.integers(half, size=edges))
    return first, members[place % n], labels


_SHAPES: dict[Shape, Callable[[int, np.random.Generator], _Network]] = {
    "path": _path,
    "grid": _grid,
    "tree": _tree,
    "blocks": _blocks,
}


def network(shape: Shape, n: int, rng: np.random.Generator) -> tuple[Any, Ints]:
    """A sparse matrix with unit weights, and its planted labels, 0 or 1."""
    import scipy.sparse

    first, second, labels = _SHAPES[shape](n, rng)
    graph = scipy.sparse.csr_array((np.ones(len(first), dtype=bool), (first, second)), shape=(n, n))
    return graph, labels ^ rng.integers(2)

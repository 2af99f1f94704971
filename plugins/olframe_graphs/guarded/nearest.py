"""The class of each vertex's nearest label, which speaks where the field does not reach."""

from typing import NamedTuple

import numpy as np

from olframe_graphs.guarded.cache import Indices, inner
from olframe_graphs.guarded.terrain import Terrain

_SHARES = 8
_LEAST_EDGES = 100
"""The t-th label expects to be nearest to 1/t of the graph. It may visit so many such shares, and edges."""


class Nearest(NamedTuple):
    steps: Indices
    labels: Indices
    """-1 where no label is in reach."""
    queue: Indices


def new_nearest(n: int) -> Nearest:
    return Nearest(np.full(n, n, np.int32), np.full(n, -1, np.int32), np.empty(n, np.int32))


@inner
def claim(terrain: Terrain, nearest: Nearest, vertex: int, label: int, earlier: float) -> None:
    """Search breadth first for the vertices that are nearer to this label than to the ``earlier`` many."""
    steps, labels, queue = nearest
    steps[vertex], labels[vertex], queue[0] = 0, label, vertex
    head, tail, credit = 0, 1, _LEAST_EDGES + _SHARES * len(terrain.heads) / (earlier + 1)
    while head < tail and credit > 0:
        u = queue[head]
        head += 1
        for edge in range(terrain.starts[u], terrain.starts[u + 1]):
            v = terrain.heads[edge]
            if steps[v] > steps[u] + 1:
                steps[v], labels[v], queue[tail] = steps[u] + 1, label, v
                tail += 1
        credit -= terrain.starts[u + 1] - terrain.starts[u]

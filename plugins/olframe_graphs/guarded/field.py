"""Label propagation that trusts no label fully, kept up to date at a bounded cost.

The field h minimises Σ w_uv(h_u - h_v)² + leak·Σ degree_u·h_u² + κ·Σ (h_u - y_u)² over the labelled u, with
κ the mean degree. A second field, the mass, does the same with every label 1, so h - μ·mass is the field of
the labels less their mean μ. Each round relaxes the vertices that are most out of date, until it has visited
its allowance of edges. The t-th label moves about 1/t of the graph, so the early rounds are allowed the most.
"""

from __future__ import annotations

import numpy as np

import olframe
from olframe_graphs.guarded.cache import Indices, Singles, aligned_zeros, prefetch

_LEAK = 0.007
_EDGES_PER_ROUND = 120
_EARLY_EDGES = 120_000
"""Round t may also visit 1/(t + 10) of this many edges, and of the graph's."""
_OVERRELAXATION = 1.7
_FAINT = 0.02
"""A mass that counts as no evidence."""
_NEGLIGIBLE = 0.002
"""A mass whose changes are hardly worth passing on."""
_QUEUED = -1e30
_CACHED_ROWS = 2**14
_MOST_PREFETCHED = 32

# A vertex's row is half a cache line. Its settled value is pull / stiffness, and it last told its neighbours
# ``told``; ``stale`` adds up the changes that it has heard of since.
_WIDTH = 8
_PULL, _MASS_PULL, _TOLD, _MASS_TOLD, _STIFFNESS, _STALE, _VOTES, _VOTERS = range(_WIDTH)
_HEAD, _TAIL, _CREDIT, _ROUND, _TOLERANCE, _TRUST = range(6)


def new_field(degrees: olframe.Floats) -> tuple[Singles, Indices, olframe.Floats]:
    """The vertices' rows, the ring of those waiting to be relaxed, and the state of the schedule."""
    rows = aligned_zeros(len(degrees), _WIDTH)
    rows[:, _STIFFNESS] = (1 + _LEAK) * degrees
    return rows, np.zeros(len(degrees) + 4, dtype=np.int32), np.array([0, 0, 0, 0, 0.01, degrees.mean()])


@olframe.kernel(fastmath=True)
def read(
    starts: olframe.Ints, heads: Indices, weights: Singles, rows: Singles, vertex: int, mean: float
) -> tuple[float, float, float, float]:
    """Evidence for +1 beyond ``mean``: the field, the field per mass, and votes one and two steps away."""
    field = mass = votes = voters = 0.0
    for edge in range(starts[vertex], starts[vertex + 1]):
        u = heads[edge]
        share = weights[edge] / rows[u, _STIFFNESS]
        field += share * rows[u, _PULL]
        mass += share * rows[u, _MASS_PULL]
        votes += share * rows[u, _VOTES]
        voters += share * rows[u, _VOTERS]
    stiffness = rows[vertex, _STIFFNESS]
    field, mass = (field - mean * mass) / stiffness, abs(mass) / stiffness
    near = (rows[vertex, _VOTES] - mean * rows[vertex, _VOTERS]) / (rows[vertex, _VOTERS] + 1)
    return field, max(-2.0, min(2.0, field / (mass + _FAINT))), near, (votes - mean * voters) / (voters + 0.3)


@olframe.kernel(fastmath=True)
def spread(
    starts: olframe.Ints,
    heads: Indices,
    weights: Singles,
    rows: Singles,
    ring: Indices,
    schedule: olframe.Floats,
    vertex: int,
    label: int,
) -> None:
    """Add a label, and relax vertices first come, first served, while the round's credit lasts."""
    for edge in range(starts[vertex], starts[vertex + 1]):
        rows[heads[edge], _VOTES] += weights[edge] * label
        rows[heads[edge], _VOTERS] += weights[edge]
    rows[vertex, _PULL] += schedule[_TRUST] * label
    rows[vertex, _MASS_PULL] += schedule[_TRUST]
    rows[vertex, _STIFFNESS] += schedule[_TRUST]

    head, tail, tolerance = int(schedule[_HEAD]), int(schedule[_TAIL]), np.float32(schedule[_TOLERANCE])
    allowance = _EDGES_PER_ROUND + (_EARLY_EDGES + len(heads)) / (schedule[_ROUND] + 10)
    credit = min(schedule[_CREDIT] + allowance, 4 * allowance)
    schedule[_ROUND] += 1
    u, step = vertex, np.float32(1)
    while True:
        if len(rows) > _CACHED_ROWS and head + 2 < len(ring):  # each line needs what the one below fetched
            first = starts[ring[head]]
            for edge in range(first, min(starts[ring[head] + 1], first + _MOST_PREFETCHED)):
                prefetch(rows, _WIDTH * np.int64(heads[edge]))
            prefetch(heads, starts[ring[head + 1]])
            prefetch(weights, starts[ring[head + 1]])
            prefetch(rows, _WIDTH * np.int64(ring[head + 1]))
            prefetch(starts, ring[head + 2])
        change = step * (rows[u, _PULL] / rows[u, _STIFFNESS] - rows[u, _TOLD])
        mass_change = step * (rows[u, _MASS_PULL] / rows[u, _STIFFNESS] - rows[u, _MASS_TOLD])
        rows[u, _TOLD] += change
        rows[u, _MASS_TOLD] += mass_change
        size = max(abs(change), abs(mass_change))
        for edge in range(starts[u], starts[u + 1]):
            v, weight = np.uint32(heads[edge]), weights[edge]
            rows[v, _PULL] += weight * change
            rows[v, _MASS_PULL] += weight * mass_change
            stale = rows[v, _STALE] + weight * size
            due = stale > tolerance * (
                abs(rows[v, _MASS_PULL]) + np.float32(_NEGLIGIBLE) * rows[v, _STIFFNESS]
            )
            # No branch on ``due``, so that the processor fetches many rows at once.
            rows[v, _STALE] = stale + due * np.float32(_QUEUED)
            ring[tail] = v
            tail += due
            tail = tail if tail < len(ring) else 0
        credit -= starts[u + 1] - starts[u] + 3
        if head == tail or credit < 0:
            break
        u, step = ring[head], np.float32(_OVERRELAXATION)
        head = head + 1 if head + 1 < len(ring) else 0
        rows[u, _STALE] = 0
    schedule[_HEAD], schedule[_TAIL], schedule[_CREDIT] = head, tail, credit
    adjusted = schedule[_TOLERANCE] * (0.9 if head == tail else 1.1)
    schedule[_TOLERANCE] = min(max(adjusted, 0.003), 0.5)

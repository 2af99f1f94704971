"""Label propagation that trusts no label fully, kept up to date at a bounded cost.

Each class has a field h, which minimises Σ w_uv(h_u - h_v)² + leak·Σ degree_u·h_u² + κ·Σ (h_u - y_u)² over
the labelled u, where y_u is 1 in that class and 0 in the others. A vertex's mass is the sum of its fields.
Each round relaxes the vertices that are most out of date, until it has visited its allowance of edges.
The t-th label moves about 1/t of the graph, so the early rounds are allowed the most.
"""

from typing import NamedTuple

import numpy as np

import olframe
from olframe_common.records import record
from olframe_graphs.guarded.cache import Indices, Records, Singles, aligned_zeros, inner, lean, prefetch
from olframe_graphs.guarded.terrain import Terrain

_LEAK = 0.01
_TRUST = 1.0
"""κ, in mean degrees."""
_EDGES_PER_ROUND = 120
_EARLY_EDGES = 120_000
"""Round t may also visit 1/(t + 10) of this many edges, and of the graph's."""
_OVERRELAXATION = 1.7
_NEGLIGIBLE = 0.002
"""A mass whose changes are hardly worth passing on."""
_QUEUED = -1e30
_CACHED_ROWS = 2**14
_MOST_PREFETCHED = 32

# A vertex's row, which is half a cache line for two classes, holds:
_STIFFNESS = 0  # its settled values are its pulls over this
_STALE = 1  # the sum of the changes that it has heard of since it was relaxed
_PULLS = 2  # from here, by class: the pull; then the value last told to its neighbours; then their votes

_SCHEDULE = record(
    head=np.int64,  # the ends of the queue in the ring
    tail=np.int64,
    round=np.int64,
    credit=np.float64,  # the edges that may still be visited
    tolerance=np.float64,  # how stale a vertex may be before it is queued
    trust=np.float64,  # κ
)


class Field(NamedTuple):
    rows: Singles
    ring: Indices
    """The vertices that wait to be relaxed."""
    schedule: Records
    totals: olframe.Floats
    """Each class's field, summed over the graph."""
    changes: Singles
    """Room for one vertex's changes."""


def new_field(degrees: olframe.Floats, classes: int) -> Field:
    rows, schedule = aligned_zeros(len(degrees), (np.float32, _PULLS + 3 * classes)), np.zeros(1, _SCHEDULE)
    rows[:, _STIFFNESS] = (1 + _LEAK) * degrees
    schedule["tolerance"], schedule["trust"] = 0.01, _TRUST * degrees.mean()
    ring = np.zeros(len(degrees) + 4, dtype=np.int32)
    return Field(rows, ring, schedule, np.zeros(classes), np.zeros(classes, np.float32))


@inner
def read(terrain: Terrain, rows: Singles, vertex: int, out: olframe.Floats) -> None:
    """Fill three rows, by class: an unlabelled vertex's fields, and the votes one and two steps away."""
    classes = out.shape[1]
    votes = _PULLS + 2 * classes
    for c in range(classes):
        out[0, c], out[1, c], out[2, c] = 0.0, rows[vertex, votes + c], 0.0
    for edge in range(terrain.starts[vertex], terrain.starts[vertex + 1]):
        u = terrain.heads[edge]
        share = terrain.weights[edge] / rows[u, _STIFFNESS]
        for c in range(classes):
            out[0, c] += share * rows[u, _PULLS + c]
            out[2, c] += share * rows[u, votes + c]
    for c in range(classes):
        out[0, c] = max(out[0, c] / rows[vertex, _STIFFNESS], 0.0)


@lean
def spread(terrain: Terrain, field: Field, vertex: int, label: int) -> None:
    """Add a label, and relax vertices first come, first served, while the round's credit lasts."""
    if len(field.changes) == 2:  # compiled apart, with its loops unrolled
        _spread(terrain, field, vertex, label, np.uint64(2))
    else:
        _spread(terrain, field, vertex, label, np.uint64(len(field.changes)))


@olframe.kernel(inline="always")
def _spread(terrain: Terrain, field: Field, vertex: int, label: int, classes: np.uint64) -> None:
    starts, heads, weights = terrain.starts, terrain.heads, terrain.weights
    rows, ring, schedule, changes = field.rows, field.ring, field.schedule[0], field.changes
    width = rows.shape[1]
    pulls = np.uint64(_PULLS)  # unsigned indices need no test for counting from the end
    for edge in range(starts[vertex], starts[vertex + 1]):
        rows[heads[edge], _PULLS + 2 * len(changes) + label] += weights[edge]
    rows[vertex, _PULLS + label] += schedule["trust"]
    rows[vertex, _STIFFNESS] += schedule["trust"]

    head, tail, tolerance = schedule["head"], schedule["tail"], np.float32(schedule["tolerance"])
    allowance = _EDGES_PER_ROUND + (_EARLY_EDGES + len(heads)) / (schedule["round"] + 10)
    credit = min(schedule["credit"] + allowance, 4 * allowance)
    schedule["round"] += 1
    u, step = vertex, np.float32(1)
    while True:
        if len(rows) > _CACHED_ROWS and head + 2 < len(ring):  # each line needs what the one below fetched
            first = starts[ring[head]]
            for edge in range(first, min(starts[ring[head] + 1], first + _MOST_PREFETCHED)):
                prefetch(rows, width * heads[edge])
            prefetch(heads, starts[ring[head + 1]])
            prefetch(weights, starts[ring[head + 1]])
            prefetch(rows, width * ring[head + 1])
            prefetch(starts, ring[head + 2])
        size = np.float32(0)
        for c in range(classes):
            changes[c] = step * (rows[u, pulls + c] / rows[u, _STIFFNESS] - rows[u, pulls + classes + c])
            rows[u, pulls + classes + c] += changes[c]
            field.totals[c] += changes[c]
            size += abs(changes[c])
        for edge in range(starts[u], starts[u + 1]):
            v, weight, mass = np.uint32(heads[edge]), weights[edge], np.float32(0)
            for c in range(classes):
                rows[v, pulls + c] += weight * changes[c]
                mass += rows[v, pulls + c]
            stale = rows[v, _STALE] + weight * size
            due = stale > tolerance * (abs(mass) + np.float32(_NEGLIGIBLE) * rows[v, _STIFFNESS])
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
    schedule["head"], schedule["tail"], schedule["credit"] = head, tail, credit
    adjusted = schedule["tolerance"] * (0.9 if head == tail else 1.1)
    schedule["tolerance"] = min(max(adjusted, 0.003), 0.5)

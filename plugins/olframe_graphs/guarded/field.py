"""Label propagation that trusts no label fully, kept up to date at a bounded cost.

The field h minimises Σ w_uv(h_u - h_v)² + leak·Σ degree_u·h_u² + κ·Σ (h_u - y_u)² over the labelled u, with
κ the mean degree. A second field, the mass, does the same with every label 1, so h - μ·mass is the field of
the labels less their mean μ. Each round relaxes the vertices that are most out of date, until it has visited
its allowance of edges. The t-th label moves about 1/t of the graph, so the early rounds are allowed the most.
"""

from __future__ import annotations

import numpy as np

import olframe
from olframe_common.records import record
from olframe_graphs.guarded.cache import Indices, Records, Singles, aligned_zeros, prefetch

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

_VERTEX = record(
    pull=np.float32,  # the vertex's settled value is pull / stiffness
    mass_pull=np.float32,
    told=np.float32,  # the value that it last told its neighbours
    mass_told=np.float32,
    stiffness=np.float32,
    stale=np.float32,  # adds up the changes that it has heard of since
    votes=np.float32,  # the weighted labels of its neighbours
    voters=np.float32,
)
"""Half a cache line."""

_SCHEDULE = record(
    head=np.int64,  # the ends of the queue in the ring
    tail=np.int64,
    round=np.int64,
    credit=np.float64,  # the edges that may still be visited
    tolerance=np.float64,  # how stale a vertex may be before it is queued
    trust=np.float64,  # κ
)


def new_field(degrees: olframe.Floats) -> tuple[Records, Indices, Records]:
    """The vertices' rows, the ring of those waiting to be relaxed, and the state of the schedule."""
    rows, schedule = aligned_zeros(len(degrees), _VERTEX), np.zeros(1, _SCHEDULE)
    rows["stiffness"] = (1 + _LEAK) * degrees
    schedule["tolerance"], schedule["trust"] = 0.01, degrees.mean()
    return rows, np.zeros(len(degrees) + 4, dtype=np.int32), schedule


@olframe.kernel(fastmath=True)
def read(
    starts: olframe.Ints, heads: Indices, weights: Singles, rows: Records, vertex: int, mean: float
) -> tuple[float, float, float, float]:
    """Evidence for +1 beyond ``mean``: the field, the field per mass, and votes one and two steps away."""
    field = mass = votes = voters = 0.0
    for edge in range(starts[vertex], starts[vertex + 1]):
        u = heads[edge]
        share = weights[edge] / rows[u]["stiffness"]
        field += share * rows[u]["pull"]
        mass += share * rows[u]["mass_pull"]
        votes += share * rows[u]["votes"]
        voters += share * rows[u]["voters"]
    stiffness = rows[vertex]["stiffness"]
    field, mass = (field - mean * mass) / stiffness, abs(mass) / stiffness
    near = (rows[vertex]["votes"] - mean * rows[vertex]["voters"]) / (rows[vertex]["voters"] + 1)
    return field, max(-2.0, min(2.0, field / (mass + _FAINT))), near, (votes - mean * voters) / (voters + 0.3)


@olframe.kernel(fastmath=True)
def spread(
    starts: olframe.Ints,
    heads: Indices,
    weights: Singles,
    rows: Records,
    ring: Indices,
    schedules: Records,
    vertex: int,
    label: int,
) -> None:
    """Add a label, and relax vertices first come, first served, while the round's credit lasts."""
    schedule = schedules[0]
    for edge in range(starts[vertex], starts[vertex + 1]):
        rows[heads[edge]]["votes"] += weights[edge] * label
        rows[heads[edge]]["voters"] += weights[edge]
    rows[vertex]["pull"] += schedule["trust"] * label
    rows[vertex]["mass_pull"] += schedule["trust"]
    rows[vertex]["stiffness"] += schedule["trust"]

    head, tail, tolerance = schedule["head"], schedule["tail"], np.float32(schedule["tolerance"])
    allowance = _EDGES_PER_ROUND + (_EARLY_EDGES + len(heads)) / (schedule["round"] + 10)
    credit = min(schedule["credit"] + allowance, 4 * allowance)
    schedule["round"] += 1
    u, step = vertex, np.float32(1)
    while True:
        if len(rows) > _CACHED_ROWS and head + 2 < len(ring):  # each line needs what the one below fetched
            first = starts[ring[head]]
            for edge in range(first, min(starts[ring[head] + 1], first + _MOST_PREFETCHED)):
                prefetch(rows, heads[edge])
            prefetch(heads, starts[ring[head + 1]])
            prefetch(weights, starts[ring[head + 1]])
            prefetch(rows, ring[head + 1])
            prefetch(starts, ring[head + 2])
        change = step * (rows[u]["pull"] / rows[u]["stiffness"] - rows[u]["told"])
        mass_change = step * (rows[u]["mass_pull"] / rows[u]["stiffness"] - rows[u]["mass_told"])
        rows[u]["told"] += change
        rows[u]["mass_told"] += mass_change
        size = max(abs(change), abs(mass_change))
        for edge in range(starts[u], starts[u + 1]):
            v, weight = np.uint32(heads[edge]), weights[edge]
            rows[v]["pull"] += weight * change
            rows[v]["mass_pull"] += weight * mass_change
            stale = rows[v]["stale"] + weight * size
            due = stale > tolerance * (
                abs(rows[v]["mass_pull"]) + np.float32(_NEGLIGIBLE) * rows[v]["stiffness"]
            )
            # No branch on ``due``, so that the processor fetches many rows at once.
            rows[v]["stale"] = stale + due * np.float32(_QUEUED)
            ring[tail] = v
            tail += due
            tail = tail if tail < len(ring) else 0
        credit -= starts[u + 1] - starts[u] + 3
        if head == tail or credit < 0:
            break
        u, step = ring[head], np.float32(_OVERRELAXATION)
        head = head + 1 if head + 1 < len(ring) else 0
        rows[u]["stale"] = 0
    schedule["head"], schedule["tail"], schedule["credit"] = head, tail, credit
    adjusted = schedule["tolerance"] * (0.9 if head == tail else 1.1)
    schedule["tolerance"] = min(max(adjusted, 0.003), 0.5)

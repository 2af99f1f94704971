"""The best ranking: a weighted feedback arc set problem."""

from typing import Any

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.bracket import CYCLES, bracket, tighten
from olframe.comparator.totals import Best, Totals

_LARGEST_EXACT = 20
_WORK = 1e7  # sweeps × arcs for the search; a multiple of it limits the certificate


def best_ranking(n: int, totals: Totals, quick: bool) -> Best:
    """An arc runs from each pair's better side to its worse, weighted by what ranking it so gains.

    Arcs between strongly connected components can all be kept, so each component is solved on its own.
    The labeling gives the best item the highest label.
    """
    import scipy.sparse
    from scipy.sparse.csgraph import connected_components

    from olframe.comparator import orderings

    used, totals = totals.compact()
    m, (first, second) = len(used), totals.queries.T
    lead = scipy.sparse.csr_array((totals.sums[:, 0] - totals.sums[:, 1], (first, second)), shape=(m, m))
    arcs = (lead - lead.T).maximum(0).tocsr()
    arcs.eliminate_zeros()
    count, component = connected_components(arcs, connection="strong")
    members = np.argsort(component, kind="stable")
    ends = np.cumsum(np.bincount(component, minlength=count))
    grouped = arcs[members][:, members]

    heights, slack = np.zeros(m), 0.0
    sizes = np.diff(ends, prepend=0)
    for end, size in zip(ends[sizes > 1], sizes[sizes > 1], strict=True):
        part = grouped[end - size : end, end - size : end]
        work = _WORK / (16 if quick else 1) * part.nnz / arcs.nnz
        if size <= _LARGEST_EXACT and 2.0**size <= max(work, 2**10):
            found = orderings.exact_heights(part.toarray())
        else:
            found = _search(part, work)
            slack += _lost(part, found) - _cycle_packing(part, found, work)
        heights[members[end - size : end]] = found

    tails, heads = component[np.array(arcs.nonzero())]
    between = scipy.sparse.csr_array(
        (np.ones(len(tails))[tails != heads], (tails[tails != heads], heads[tails != heads])), (count, count)
    )
    depths = orderings.depths(between.indptr.astype(np.int64), between.indices.astype(np.int64))
    labels = np.lexsort((heights, component, -depths[component])).argsort() + n - m
    lower = float(np.where(labels[first] > labels[second], totals.sums[:, 0], totals.sums[:, 1]).sum())
    best = bracket(n, used, labels, lower, tighten(lower, lower + slack, arcs.data), CYCLES)
    unseen = np.ones(n, dtype=bool)
    unseen[used] = False
    best.labeling[unseen] = np.arange(n - m)
    return best


def _lost(arcs: Any, heights: Floats) -> float:
    """The weight of the arcs that run upward."""
    listed = arcs.tocoo()
    return float(listed.data[heights[listed.row] < heights[listed.col]].sum())


def _ranks(values: Floats) -> Floats:
    return values.argsort(kind="stable").argsort().astype(np.float64)


def _arrays(matrix: Any) -> tuple[Ints, Ints, Floats]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.copy()


def _search(arcs: Any, work: float) -> Floats:
    """Anneal from the order of mean margins, moving one item at a time to any place in the ranking."""
    from olframe.comparator import orderings

    signed = (arcs - arcs.T).tocsr()
    size, structure = signed.shape[0], _arrays(signed)
    best = heights = _ranks(signed.sum(axis=1) / (abs(signed).sum(axis=1) + arcs.data.mean()))
    sweeps = int(np.clip(work / signed.nnz, 8, 10 * size))
    rng = np.random.default_rng(0)
    for temperature in [*np.geomspace(1, 0.03, sweeps) * arcs.data.mean(), 1e-300, 1e-300, 1e-300]:
        heights = heights.copy()
        orderings.reinsert(heights, *structure, temperature, rng.random((size, 2)))
        heights = _ranks(heights)
    return min(best, heights, key=lambda found: _lost(arcs, found))


def _cycle_packing(arcs: Any, heights: Floats, work: float) -> float:
    """Weight that every ranking loses: each cycle has an upward arc, and these cycles share no weight."""
    from olframe.comparator import orderings

    starts, heads, weights = _arrays(arcs)
    tails = np.repeat(np.arange(arcs.shape[0]), np.diff(starts))
    rise = heights[heads] - heights[tails]
    upward = np.flatnonzero(rise > 0)
    upward = upward[np.argsort(rise[upward], kind="stable")]
    packed = 0.0
    for usable in (rise < 0, np.ones(len(rise), dtype=bool)):  # cycles with one upward arc waste nothing
        packed += orderings.pack_cycles(starts, tails, heads, weights, usable, upward, int(20 * work))
    return packed

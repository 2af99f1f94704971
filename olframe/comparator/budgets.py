"""The best labeling of a graph's vertices among those that cut edges of at most a given weight.

With x in {0, 1}ⁿ, a labeling earns a constant plus gains·x. The problem is NP-hard in general.
"""

from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from olframe.base.aliases import Floats, Ints
from olframe.comparator.budgets_cuts import cut_allowance, cut_weights, subset_sums
from olframe.comparator.budgets_forest import Forest
from olframe.comparator.budgets_general import Search
from olframe.comparator.totals import Best, Totals

_ALWAYS_ENUMERATED = 12
_MOST_ENUMERATED = {True: 18, False: 22}


def best_within_budget(adjacency: Any, budget: float, totals: Totals, quick: bool = False) -> Best:
    """Bracket the best labeling that cuts at most ``budget``; ``quick`` allows a wider bracket.

    It is exact at budget 0, on small graphs, on stars and on forests.

    >>> path = scipy.sparse.csr_array(np.eye(3, k=1) + np.eye(3, k=-1))
    >>> totals = Totals.of([[0], [1], [2]], [[1, -1], [-1, 1], [1, -1]])
    >>> [best_within_budget(path, budget, totals).upper for budget in (0, 1, 2)]
    [1.0, 1.0, 3.0]
    """
    asked, sums = totals.queries.reshape(-1), totals.sums.reshape(-1, 2)
    allowance = cut_allowance(budget)
    groups, merged = _merge_uncuttable(adjacency, allowance)
    gains = np.bincount(groups[asked], sums[:, 1] - sums[:, 0], merged.shape[0]).astype(np.float64)
    labels, gap, method = _exact(merged, budget, gains, quick), 0.0, "exact"
    if labels is None:
        search = Search(merged, allowance, gains)
        search.run(quick)
        labels = search.labeling
        if not search.closed:
            gap, method = search.upper - float(gains @ labels), search.method
    labeling = labels[groups]
    lower = float(sums[np.arange(len(asked)), labeling[asked]].sum())
    return Best(lower, lower + gap, method, labeling)


def _merge_uncuttable(adjacency: Any, allowance: float) -> tuple[Ints, Any]:
    """Each vertex's group, joined by edges heavier than the whole budget, and the graph of the groups."""
    heavy = adjacency.data > allowance
    if not heavy.any():
        return np.arange(adjacency.shape[0]), adjacency
    # In a symmetric matrix the strong components are the components, and need no transpose.
    count, groups = connected_components(
        adjacency if heavy.all() else adjacency > allowance, connection="strong"
    )
    if heavy.all():
        return groups, scipy.sparse.csr_array((count, count))
    edges = adjacency.tocoo()
    tails, heads = groups[edges.row], groups[edges.col]
    between = tails != heads
    return groups, scipy.sparse.csr_array(
        (edges.data[between], (tails[between], heads[between])), (count, count)
    )


def _exact(adjacency: Any, budget: float, gains: Floats, quick: bool) -> Ints | None:
    n, allowance = len(gains), cut_allowance(budget)
    if adjacency.data.sum() / 2 <= allowance:
        return (gains > 0).astype(np.int64)
    if n > _ALWAYS_ENUMERATED:
        degrees = np.diff(adjacency.indptr)
        if 2 * degrees.max() == adjacency.nnz == 2 * (n - 1) and np.ptp(adjacency.data) == 0:
            return _best_on_star(gains, int(degrees.argmax()), int(allowance / adjacency.data[0]))
        if forest := Forest.of(adjacency, budget):
            return forest.best_labeling(gains)
    if n > _MOST_ENUMERATED[quick]:
        return None
    values = np.where(cut_weights(adjacency) <= allowance, subset_sums(gains), -np.inf)
    return np.array(np.unravel_index(values.argmax(), values.shape), dtype=np.int64)


def _best_on_star(gains: Floats, centre: int, cuts: int) -> Ints:
    """Give all the centre's label, but for the ``cuts`` leaves that gain most by the other."""
    candidates = []
    for label in (0, 1):
        profits = gains * (1 - 2 * label)
        profits[centre] = 0
        rebels = np.argsort(-profits, kind="stable")[:cuts]
        labeling = np.full(len(gains), label)
        labeling[rebels[profits[rebels] > 0]] = 1 - label
        candidates.append(labeling)
    return max(candidates, key=lambda labeling: float(gains @ labeling))

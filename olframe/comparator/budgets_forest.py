"""The best labeling of a forest within a cut budget, by dynamic programming."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from olframe.base.aliases import Floats, Ints
from olframe.base.kernels import kernel
from olframe.comparator.budgets_cuts import cut_allowance

_MOST_CELLS = 2 * 10**7
_MOST_STEPS = 2 * 10**9
_MOST_INTERPRETED_STEPS = 40_000
_FINEST_DIVISION = 100


@attrs.frozen(eq=False)
class Forest:
    """A forest hung from an extra root, with its weights and its budget in whole units.

    Position 0 is the root and position i is ``vertices[i - 1]``. ``parents[i] < i``, and ``costs[i]`` is
    the weight of the edge between them.

    >>> path = scipy.sparse.csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> Forest.of(path, budget=1).best_labeling(np.array([2.0, -1.0, 3.0, -5.0])).tolist()
    [1, 1, 1, 0]
    """

    vertices: Ints
    parents: Ints
    costs: Ints
    limit: int

    @classmethod
    def of(cls, adjacency: Any, budget: float) -> Forest | None:
        """None if the graph has a cycle, its weights have no common unit, or the table is too large."""
        n = adjacency.shape[0]
        if adjacency.nnz >= 2 * n:
            return None
        count, components = connected_components(adjacency, directed=False)
        allowance = cut_allowance(min(budget, adjacency.sum() / 2))
        unit = _common_unit(np.unique(adjacency.data[adjacency.data <= allowance]))
        if adjacency.nnz != 2 * (n - count) or unit is None or n * (allowance / unit + 1) > _MOST_CELLS:
            return None
        limit = int(allowance / unit)

        tops = np.unique(components, return_index=True)[1]
        edges = adjacency.tocoo()
        arcs = np.append(edges.row, np.full(count, n)), np.append(edges.col, tops)
        hung = scipy.sparse.csr_array((np.ones(len(arcs[0])), arcs), shape=(n + 1, n + 1))
        order, above = breadth_first_order(hung, n)
        positions = np.argsort(order)
        above[n] = n
        upward = above[edges.row] == edges.col
        costs = np.zeros(n + 1, dtype=np.int64)
        costs[positions[edges.row[upward]]] = np.minimum(np.rint(edges.data[upward] / unit), limit + 1)
        forest = cls(order[1:].astype(np.int64), positions[above[order]], costs, limit)
        return forest if forest.steps <= _MOST_STEPS else None

    @property
    def steps(self) -> float:
        """About how many inner steps one row of gains takes."""
        dearest = int(self.costs[self.costs <= self.limit].max())
        return 4.0 * len(self.parents) * (self.limit + 2) * (dearest + 1)

    def best_values(self, gains: Floats) -> Floats:
        """For each row of ``gains``, the largest gains·x over the x in {0, 1}ⁿ within the budget."""
        return self._solve(gains, _compiled(_sweep))[0]

    def best_labeling(self, gains: Floats) -> Ints:
        """The x in {0, 1}ⁿ within the budget that maximises gains·x."""
        sweep, trace = _sweep, _trace
        if self.steps > _MOST_INTERPRETED_STEPS:  # one small solve is not worth importing Numba
            sweep, trace = _compiled(sweep), _compiled(trace)
        choices = self._solve(gains[None], sweep)[1]
        labeling = np.empty(len(gains), dtype=np.int64)
        labeling[self.vertices] = trace(self.parents, self.costs, choices)[1:]
        return labeling

    def _solve(self, gains: Floats, sweep: Callable[..., Floats]) -> tuple[Floats, Any]:
        placed = np.zeros((len(gains), len(self.parents)))
        placed[:, 1:] = gains[:, self.vertices]
        shape = (len(self.parents), 2, self.limit + 1)
        choices = np.empty(shape, dtype=np.int32)
        return sweep(self.parents, self.costs, placed, np.empty(shape), choices), choices


def _common_unit(weights: Floats) -> float | None:
    if not len(weights):
        return 1.0
    for parts in range(1, _FINEST_DIVISION + 1):
        unit = float(weights[0]) / parts
        if np.allclose(weights / unit, np.rint(weights / unit), rtol=1e-13, atol=0):
            return unit
    return None


@functools.cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return kernel(function)


def _sweep(parents: Ints, costs: Ints, gains: Floats, best: Floats, choices: Any) -> Floats:
    """Merge each subtree into its parent's, leaves first.

    ``best[v, label, b]`` is the most that the part of v's subtree merged so far gains by cutting at most b,
    for b up to ``reach[v]``. ``choices`` keeps twice the child's share of b, plus 1 if its edge is cut.
    """
    size, limit = len(parents), best.shape[2] - 1
    values = np.empty(len(gains))
    reach = np.empty(size, dtype=np.int64)
    for row in range(len(gains)):
        for v in range(size):
            best[v, 0, 0], best[v, 1, 0], reach[v] = 0.0, gains[row, v], 0
        for child in range(size - 1, 0, -1):
            parent, cost, below = parents[child], costs[child], reach[child]
            before = reach[parent]
            reach[parent] = min(limit, before + below + cost)
            for label in range(2):
                for b in range(reach[parent], -1, -1):
                    top, choice = -np.inf, 0
                    for share in range(max(0, b - before), min(b, below + cost) + 1):
                        rest = best[parent, label, b - share]
                        kept = rest + best[child, label, min(share, below)]
                        if kept > top:
                            top, choice = kept, 2 * min(share, below)
                        if share >= cost and rest + best[child, 1 - label, share - cost] > top:
                            top, choice = rest + best[child, 1 - label, share - cost], 2 * share + 1
                    best[parent, label, b], choices[child, label, b] = top, choice
                choices[child, label, reach[parent] + 1 :] = choices[child, label, reach[parent]]
        values[row] = best[0, 0, reach[0]]
    return values


def _trace(parents: Ints, costs: Ints, choices: Any) -> Ints:
    """Undo the merges, last first, handing each child its share of the budget."""
    labels = np.zeros(len(parents), dtype=np.int64)
    left = np.zeros(len(parents), dtype=np.int64)
    left[0] = choices.shape[2] - 1
    for child in range(1, len(parents)):
        parent = parents[child]
        choice = choices[child, labels[parent], left[parent]]
        share, is_cut = choice // 2, choice % 2
        labels[child] = labels[parent] ^ is_cut
        left[child] = share - is_cut * costs[child]
        left[parent] -= share
    return labels

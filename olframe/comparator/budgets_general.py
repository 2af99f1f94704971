"""A bracket on the largest gains·x over the x in {0, 1}ⁿ that cut at most a budget, on any graph.

The upper end is Lagrangian. Take a price λ ≥ 0 and any flow that puts at most λ·w on an edge of weight w.
Then every x within the budget has gains·x ≤ λ·budget + Σ_v max(0, gains_v - flow out of v).
"""

from typing import Any

import numpy as np
import scipy.sparse

from olframe.base.aliases import Floats, Ints
from olframe.comparator.bracket import grain
from olframe.comparator.budgets_cuts import min_cut

_MOST_FLOW_EDGES = {True: 5_000, False: 500_000}
_MOST_PRICES = {True: 6, False: 16}
_MOST_BRANCHING_EDGES = 500
_MOST_BRANCHES = 200
_PASSES = 6
_SWEEPS = 12


class Search:
    """Holds the best labeling found within ``allowance``, and the least upper bound proved."""

    def __init__(self, adjacency: Any, allowance: float, gains: Floats) -> None:
        self._adjacency, self._allowance, self._gains = adjacency, allowance, gains
        self._degrees = adjacency.sum(axis=1)
        self._grain = grain(gains)
        self.labeling = np.full(len(gains), int(gains.sum() > 0))
        self.upper = float(gains[gains > 0].sum())
        self.method = "each vertex's own best label"

    @property
    def closed(self) -> bool:
        return bool(self.upper <= self._gains @ self.labeling + 1e-11 * abs(self.upper))

    def run(self, quick: bool) -> None:
        edges = self._adjacency.nnz // 2
        greedy = self._greedy()
        self._offer(greedy)
        if not self.closed:
            self._offer(self.labeling)
            self._offer(self._smoothed())
            self._bound_by_one_step(greedy)
        if not self.closed and edges <= _MOST_FLOW_EDGES[quick]:
            self._bound_by_min_cuts(greedy, _MOST_PRICES[quick])
        if not self.closed and not quick and edges <= _MOST_BRANCHING_EDGES:
            self._branch()

    def _greedy(self) -> Ints:
        """Each vertex's own best label. Those that gain nothing follow their neighbours."""
        signs = np.sign(self._gains)
        free = signs == 0
        for _ in range(_PASSES if free.any() else 0):
            signs[free] = np.sign(self._adjacency @ signs)[free]
        return np.where(signs == 0, self.labeling, signs > 0)

    def _smoothed(self) -> Ints:
        """Spread the gains over the graph until their signs are within the budget, or the sweeps run out.

        Saturation keeps apart the communities that plain averaging would merge.
        """
        degrees = np.where(self._degrees > 0, self._degrees, 1)
        field = self._gains
        for _ in range(_SWEEPS):
            field = np.clip(field / (np.abs(field).mean() or 1), -1, 1)
            field = field + 4 * (self._adjacency @ field) / degrees
            x = (field > 0).astype(np.int64)
            if self._cut(x) <= self._allowance:
                break
        return x

    def _cut(self, x: Ints) -> float:
        return float(x @ (self._adjacency @ (1.0 - x)))

    def _offer(self, start: Ints) -> None:
        """Flip vertices until ``start`` is within the budget, spend what is left, and keep it if it is best.

        A pass flips vertices of one label only, so the cut grows by at most the sum of their single flips.
        """
        x = start.astype(np.int64)
        for step in range(_PASSES):
            to_zeros = self._adjacency @ (1.0 - x)
            room = self._allowance - x @ to_zeros
            label = step % 2
            costs = (self._degrees - 2 * to_zeros) * (2 * label - 1)
            profits = self._gains * (1 - 2 * label)
            if room < 0:
                movers = np.flatnonzero((x == label) & (costs < 0))
                movers = movers[np.argsort(profits[movers] / costs[movers], kind="stable")]
                count = np.searchsorted(np.cumsum(-costs[movers]), -room) + 1
            else:
                movers = np.flatnonzero((x == label) & (profits > 0) & (costs <= room))
                movers = movers[np.argsort(costs[movers] / profits[movers], kind="stable")]
                count = (np.cumsum(costs[movers]) <= room).sum()
            x[movers[:count]] = 1 - label
        if self._gains @ x > self._gains @ self.labeling and self._cut(x) <= self._allowance:
            self.labeling = x

    def _prove(self, upper: float, method: str) -> None:
        if self._grain:
            upper = self._grain * np.floor(upper / self._grain + 1e-6)
        if upper < self.upper:
            self.upper, self.method = float(upper), method

    def _bound_by_one_step(self, x: Ints) -> None:
        """Fill every edge that x cuts. This costs one product, so it suits any size."""
        outflow = self._degrees * x - self._adjacency @ x
        if outflow.any():
            for price in np.abs(self._gains).max() / np.abs(outflow).max() * 2.0 ** np.arange(8):
                left = np.maximum(self._gains - price * outflow, 0).sum()
                self._prove(price * self._allowance + left, "Lagrangian bound")

    def _bound_by_min_cuts(self, over: Ints, prices: int) -> None:
        """Newton's method on the dual: try the price at which a labeling over budget ties with one within."""
        gains, within = self._gains, self.labeling
        for _ in range(prices):
            profit, cost = gains @ (over - within), self._cut(over) - self._cut(within)
            if self.closed or profit <= 0 or cost <= 0:
                return
            price = profit / cost
            scale = 2**29 / max(np.abs(gains).max(), price * self._adjacency.data.max())
            whole = np.rint(scale * gains).astype(np.int64)
            labels, left = min_cut((self._adjacency * (scale * price)).astype(np.int64), whole)
            outflow = (whole - left) / scale
            self._prove(price * self._allowance + np.maximum(gains - outflow, 0).sum(), "Lagrangian min cut")
            x = labels.astype(np.int64)
            self._offer(x)
            if gains @ (x - within) - price * (self._cut(x) - self._cut(within)) <= 1e-9 * profit:
                return
            over, within = (x, within) if self._cut(x) > self._allowance else (over, x)

    def _branch(self) -> None:
        """The integer program, with z_e ≥ |x_u - x_v| and w·z ≤ budget, for a fixed number of branches."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        edges = scipy.sparse.triu(self._adjacency).tocoo()
        n, size = len(self._gains), np.abs(self._gains).max()
        vertices, cut = scipy.sparse.eye_array(n, format="csr"), scipy.sparse.eye_array(edges.nnz)
        differences = vertices[edges.row] - vertices[edges.col]
        spent = scipy.sparse.csr_array(edges.data[None] / self._allowance)
        rows = scipy.sparse.block_array([[differences, -cut], [-differences, -cut], [None, spent]])
        found = milp(
            np.append(-self._gains / size, np.zeros(edges.nnz)),
            constraints=LinearConstraint(rows, ub=np.append(np.zeros(2 * edges.nnz), 1)),
            integrality=np.arange(n + edges.nnz) < n,
            bounds=Bounds(0, 1),
            options={"node_limit": _MOST_BRANCHES, "mip_rel_gap": 0},
        )
        if found.x is not None:
            x = np.rint(found.x[:n]).astype(np.int64)
            self._offer(x)
            solved = found.status == 0 and self._cut(x) <= self._allowance
            self._prove(
                self._gains @ x if solved else size * (1e-5 - found.mip_dual_bound), "branch and bound"
            )

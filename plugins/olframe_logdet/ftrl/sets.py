"""The feasible sets of Algorithm 1, over the items that are held.

Each is the part of a polyhedron that is of the form Y = L Z Lᵀ with Z ⪰ 0, where L has orthonormal columns.
The payoff of the rounds so far is a constant plus ``weight``·⟨C, Y⟩, and a round's problem is to

    maximise ⟨W, Y⟩ + R(Z),  W = ηC.

An item that no round has touched is independent of the rest at the optimum, so it need not be held.
"""

import abc
import functools
import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from olframe import Floats, Ints


class Polyhedron(NamedTuple):
    """A product of simplices and intervals, over the entries of a symmetric matrix's upper triangle.

    Entry e is at ``rows[e]``, ``columns[e]``. Those from ``starts[s]`` up to ``starts[s + 1]`` are
    nonnegative and add up to ``totals[s]``. Those after the last simplex lie between ``low`` and ``high``.
    """

    rows: Ints
    columns: Ints
    starts: Ints
    totals: Floats
    low: float
    high: float

    def support(self, direction: Floats) -> float:
        """The greatest ⟨direction, Y⟩ over the polyhedron."""
        gain = direction[self.rows, self.columns] * np.where(self.rows == self.columns, 1, 2)
        simplices, intervals = np.split(gain, self.starts[-1:])
        best = self.totals @ np.maximum.reduceat(simplices, self.starts[:-1])
        return float(best + np.maximum(self.low * intervals, self.high * intervals).sum())


@attrs.frozen(slots=False)
class FeasibleSet(abc.ABC):
    """The set for ``held`` of a game's ``n`` items, with ``k`` labels each."""

    n: int
    k: int
    held: int

    @property
    @abc.abstractmethod
    def side(self) -> int:
        """Z's side."""

    @property
    @abc.abstractmethod
    def size(self) -> int:
        """Y's side."""

    @property
    @abc.abstractmethod
    def trace(self) -> int:
        """The trace of every Y and Z in the set."""

    @property
    @abc.abstractmethod
    def weight(self) -> int:
        """How often Z occurs on the diagonal of the paper's matrix kA."""

    @property
    @abc.abstractmethod
    def lift(self) -> Floats:
        """L."""

    @abc.abstractmethod
    def add(self, gains: Floats, eta: float, i: int, j: int, payoff: Floats, played: Floats) -> float:
        """Add a round to W. Return what ``played`` earns, less the constant that every Y earns."""

    @abc.abstractmethod
    def block(self, solution: Floats, i: int, j: int) -> Floats:
        """The distribution that Y gives a pair, with entries that rounding left negative clipped."""

    @property
    @abc.abstractmethod
    def polyhedron(self) -> Polyhedron:
        """The constraints on Y's entries."""

    @abc.abstractmethod
    def constraints(self, reduced: Any) -> list[Any]:
        """The polyhedron, as cvxpy constraints on Z."""

    @abc.abstractmethod
    def multipliers(self, duals: list[Floats]) -> Floats:
        """The symmetric N for which the duals of ``constraints`` add ⟨N, Y⟩ to the objective."""


@attrs.frozen(slots=False)
class Correlations(FeasibleSet):
    """Max-cut and clusters: Y = Z = X, with unit diagonal and no entry below -1/(k-1).

    Renaming the labels changes no payoff, so the optimal kA is a constant beside k - 1 copies of X, and
    P(same) = (1 + (k-1)·Xᵢⱼ)/k.
    """

    @property
    def side(self) -> int:
        return self.held

    size = trace = side

    @property
    def weight(self) -> int:
        return self.k - 1

    @functools.cached_property
    def lift(self) -> Floats:
        return np.eye(self.held)

    def add(self, gains: Floats, eta: float, i: int, j: int, payoff: Floats, played: Floats) -> float:
        same, apart = payoff.tolist()
        gains[i, j] = gains[j, i] = gains.item(i, j) + eta * (same - apart) / (2 * self.k)
        return (same - apart) * (played.item(0) - 1 / self.k)

    def block(self, solution: Floats, i: int, j: int) -> Floats:
        x = solution.item(i, j) if i < j else solution.item(j, i)
        same = (1 + (self.k - 1) * x) / self.k
        same = 0.0 if same < 0 else 1.0 if same > 1 else same
        return np.array((same, 1 - same))

    @functools.cached_property
    def polyhedron(self) -> Polyhedron:
        m = self.held
        rows, columns = np.concatenate([np.diag_indices(m), np.triu_indices(m, 1)], axis=1)
        return Polyhedron(rows, columns, np.arange(m + 1), np.ones(m), -1 / (self.k - 1), 1.0)

    def constraints(self, reduced: Any) -> list[Any]:
        import cvxpy

        unit = [cvxpy.diag(reduced) == 1]
        return unit if self.k == 2 else [*unit, reduced[np.triu_indices(self.held, 1)] >= -1 / (self.k - 1)]

    def multipliers(self, duals: list[Floats]) -> Floats:
        upper = np.diag(-np.ravel(duals[0]))
        if self.k > 2:
            upper[np.triu_indices(self.held, 1)] = duals[1]
        return (upper + upper.T) / 2


@attrs.frozen(slots=False)
class Marginals(FeasibleSet):
    """Any labels: Y = kA is nonnegative, each k × k block sums to k, and diagonal blocks are diagonal.

    L's first column is constant over all nk labels, and the rest is I ⊗ Q, with Q an orthonormal basis of
    the vectors that sum to 0. Row 0 of Y and L stands for all the items that are not held, merged into one.
    """

    @property
    def side(self) -> int:
        return 1 + self.held * (self.k - 1)

    @property
    def size(self) -> int:
        return 1 + self.held * self.k

    @property
    def trace(self) -> int:
        return self.n + self.held * (self.k - 1)

    @property
    def weight(self) -> int:
        return 1

    @functools.cached_property
    def lift(self) -> Floats:
        from scipy.linalg import helmert

        lift = np.zeros((self.size, self.side))
        lift[0, 0] = math.sqrt(1 - self.held / self.n)
        lift[1:, 0] = 1 / math.sqrt(self.n * self.k)
        lift[1:, 1:] = np.kron(np.eye(self.held), helmert(self.k).T)
        return lift

    def _rows(self, item: int) -> slice:
        return slice(1 + item * self.k, 1 + (item + 1) * self.k)

    def add(self, gains: Floats, eta: float, i: int, j: int, payoff: Floats, played: Floats) -> float:
        centred = payoff - payoff.sum() / payoff.size
        first, second = self._rows(i), self._rows(j)
        gains[first, second] += eta / (2 * self.k) * centred
        gains[second, first] = gains[first, second].T
        return float(np.vdot(played, centred))

    def block(self, solution: Floats, i: int, j: int) -> Floats:
        block = np.maximum(solution[self._rows(i), self._rows(j)], 0)
        return block / block.sum()

    @functools.cached_property
    def polyhedron(self) -> Polyhedron:
        m, k, rest = self.held, self.k, self.n - self.held
        rows, columns = np.triu_indices(self.size)
        first, second = (rows + k - 1) // k, (columns + k - 1) // k  # 0 for the items not held
        block, zeros = first * (m + 1) + second, (m + 1) ** 2
        block[(first == second) & (rows != columns)] = zeros
        order = np.argsort(block, kind="stable")
        starts = np.unique(block[order], return_index=True)[1]
        totals = np.full(len(starts) - 1, float(k))
        totals[0], totals[1 : m + 1] = rest, math.sqrt(k * rest)
        return Polyhedron(rows[order], columns[order], starts, totals, 0.0, 0.0)

    @functools.cached_property
    def _entries(self) -> tuple[Any, Any]:
        """The entries of Y above its diagonal: those within one item's block, and those between items."""
        rows, columns = np.triu_indices(self.held * self.k, 1)
        within = rows // self.k == columns // self.k
        return (rows[within] + 1, columns[within] + 1), (rows[~within] + 1, columns[~within] + 1)

    def constraints(self, reduced: Any) -> list[Any]:
        from scipy.sparse import csr_array

        within, between = self._entries
        lift = csr_array(self.lift)
        lifted = lift @ reduced @ lift.T
        return [reduced[0, 0] == self.n, lifted[within] == 0, lifted[between] >= 0]

    def multipliers(self, duals: list[Floats]) -> Floats:
        within, between = self._entries
        upper = -duals[0] * np.outer(self.lift[:, 0], self.lift[:, 0])
        upper[within] -= duals[1]
        upper[between] += duals[2]
        return (upper + upper.T) / 2

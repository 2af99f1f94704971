"""The native solver for any k: Douglas-Rachford splitting between the polyhedron and the cone.

For a point S, the cone's side gives the Y that maximises ⟨W, Y⟩ + R - ρ‖Y - S‖²/2, which is a function of the
eigenvalues of Lᵀ(ρS + W)L. At a fixed point of S ← S + Π(2Y - S) - Y, with Π the projection on the
polyhedron, Y is optimal and ρ(S - Y) holds the multipliers. An eigendecomposition costs as much as several
steps, so the steps run on its linearisation, and only a point that passes the test on an exact one
is returned.
"""

import math

import numpy as np

import olframe
from olframe import Floats
from olframe_logdet.ftrl import anderson
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet
from olframe_logdet.ftrl.solver import Solver
from olframe_logdet.ftrl.spectrum import derivatives, eigen
from olframe_logdet.ftrl.stencil import OFFSETS, linearise

MEMORY = 10
"""The steps that Anderson's method remembers."""

STEPS = 40
"""The most steps on one linearisation."""

MAX_LINEARISATIONS = 5000


class Splitting(Solver):
    """Works on vectors of the upper entries of symmetric matrices."""

    name = "native"

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, tolerance: float) -> None:
        super().__init__(feasible, regulariser, tolerance)
        rows, columns, starts, totals, low, high = feasible.polyhedron
        size, side, entries = feasible.size, feasible.side, len(rows)
        self._polyhedron = starts, totals, low, high
        self._upper, self._square = rows * size + columns, np.empty((size, size), np.intp)
        self._square[rows, columns] = self._square[columns, rows] = np.arange(entries)
        self._places = np.array([self._upper, columns * size + rows], np.uint32)
        self._history, self._gram = np.zeros((2, MEMORY, entries), np.float32), np.zeros((MEMORY, MEMORY))
        self._slopes, self._bends = np.empty((2, side, side))
        self._rho = self._scale = 1 / derivatives(regulariser)[0]
        self._point, self._cone = np.zeros((2, entries))
        anderson.project(self._point, *self._polyhedron)
        self._linearise(np.zeros(entries))

    def solve(self, gains: Floats) -> Floats:
        gains, goal = gains.take(self._upper), 2 * self.tolerance
        count, most, shrink = 0, STEPS, 0.03
        trusted, trusted_residual = self._point.copy(), math.inf
        for _ in range(MAX_LINEARISATIONS):
            start = self._point.copy()
            residual, stalled, count = anderson.iterate(
                self._point,
                self._cone,
                (self._argument - gains) / self._rho,
                self._base,
                *self._model,
                self._places,
                self._polyhedron,
                self._history,
                self._gram,
                count,
                self._rho / self._scale,
                0.8 * goal,
                shrink,
                most,
            )
            if residual <= 2 * trusted_residual:
                stuck = most == STEPS and abs(residual - trusted_residual) < 0.01 * residual
                trusted, trusted_residual = start, residual
                if stalled and self._rebalance(stuck):
                    count, trusted_residual = 0, math.inf
                most = min(2 * most, STEPS)
            else:  # the last linearisation misled; a single step from an exact one never does
                self._point, trusted_residual = trusted, math.inf
                count, most = 0, max(most // 8, 1)
            shrink = 0.003
            self._linearise(gains)
            if self._distance(self._base, self._rho / self._scale) <= goal:
                return self._base.take(self._square)
        raise olframe.SolverError(f"splitting did not converge in {MAX_LINEARISATIONS:,} eigendecompositions")

    def multipliers(self) -> Floats:
        return (self._rho * (self._point - self._base)).take(self._square)

    def _distance(self, cone: Floats, pull: float) -> float:
        return anderson.distance(cone, self._point, pull, *self._polyhedron)

    def _rebalance(self, stuck: bool) -> bool:
        """Raise ρ if the residual is mostly infeasibility, and lower it if hardly; the multipliers stay.

        Anderson's method can also stick on a plateau between the two, which a larger ρ crosses faster.
        """
        outside, residual = self._distance(self._cone, 0.0), self._distance(self._cone, 1.0)
        if outside > (0.25 if stuck else 0.8) * residual and self._rho < 1e6 * self._scale:
            factor = 2.0
        elif outside < 0.25 * residual and self._rho > self._scale:
            factor = 0.5
        else:
            return False
        self._rho *= factor
        self._point = self._cone + (self._point - self._cone) / factor
        return True

    def _linearise(self, gains: Floats) -> None:
        """Solve the cone's side exactly at the current point, and keep its derivative."""
        lift = self.feasible.lift
        self._argument = self._rho * self._point + gains
        w, basis = eigen(lift.T @ self._argument.take(self._square) @ lift)
        stencil = w + OFFSETS
        z = self.regulariser.maximiser(stencil, self._rho)
        if not math.isfinite(z.sum()):
            raise olframe.SolverError("splitting met a number that is not finite")
        linearise(stencil, z, self._slopes, self._bends)
        V = basis @ lift.T
        self._base = ((V.T * z[1]) @ V).take(self._upper)
        self._model = V.astype(np.float32), (self._rho * self._slopes).astype(np.float32)

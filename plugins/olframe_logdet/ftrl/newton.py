"""The native solver for max-cut: Newton's method on the dual.

With M = W - Diag y and f the regulariser's maximiser, X = f(M), and y minimises the convex function
Σy + max_X (⟨M, X⟩ + R(X)), whose gradient is 1 - diag X.
"""

import math

import numpy as np

import olframe
from olframe import Floats
from olframe_logdet.ftrl import kernels
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet
from olframe_logdet.ftrl.solver import Solver
from olframe_logdet.ftrl.spectrum import conjugate, derivatives, eigen, kink
from olframe_logdet.ftrl.stencil import OFFSETS

TRACKING_STEPS = 6
MAX_STEPS = 400

GOAL = 1.25
"""X's estimated error, in tolerances. A probability's error is half X's, but the estimate can run low."""


class Newton(Solver):
    """Tracks M's eigenvectors from round to round, and falls back on LAPACK and a line search."""

    name = "native"

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, tolerance: float) -> None:
        super().__init__(feasible, regulariser, tolerance)
        n = feasible.side
        self._work, self._vectors = np.zeros((kernels.MATRICES, n, n)), np.zeros((5, n))
        self._stencil = np.zeros((3, n))
        self._y, self._solution = self._vectors[0], self._work[kernels.SOLUTION]
        self._kink = kink(regulariser)
        self._kink_slope = 0.0
        if math.isfinite(self._kink):
            self._kink_slope = 1e3 * float(regulariser.maximiser(np.array([self._kink + 1e-3]), 0.0)[0])
        self._tracking = False
        slope, bend = derivatives(regulariser)
        self._lift = 0.75 * bend / (2 * slope)  # 1 suits the first round; less suits the rest

    @np.errstate(all="ignore")
    def solve(self, gains: Floats) -> Floats:
        if not (self._tracking and self._track(gains)):
            self._tracking = False
            self._descend(gains)
            self._tracking = True
        return self._solution

    def multipliers(self) -> Floats:
        return np.diag(-self._y)

    def _settle(self, damping: float) -> float:
        z = self.regulariser.maximiser(self._stencil, 0.0)
        return kernels.settle(
            self._work,
            self._vectors,
            self._stencil,
            z,
            self._kink,
            self._kink_slope,
            0.3 * self.tolerance,
            damping,
        )

    def _track(self, gains: Floats) -> bool:
        """Follow one round's change by undamped steps. False if they do not converge."""
        for _ in range(TRACKING_STEPS):
            defect = kernels.advance(self._work, self._vectors, self._stencil, gains, self._lift)
            if not defect < 0.1:
                return False
            error = self._settle(0.0) + defect
            if error <= GOAL * self.tolerance:
                return True
            if not error < 1:
                return False
        return False

    def _descend(self, gains: Floats) -> None:
        """Damped Newton steps, each from an exact eigendecomposition, halved until the dual falls."""
        work, y, n = self._work, self._y, self.feasible.side
        work[kernels.GAINS] = gains
        y[:] = np.abs(gains).sum(axis=1)
        least, anchor, damping = math.inf, y.copy(), 1.0
        for _ in range(MAX_STEPS):
            w, basis = eigen(gains - np.diag(y))
            on_cone, shift = conjugate(self.regulariser, w, n)
            value = on_cone + y.sum()
            if value > least + 1e-13 * (abs(least) + np.abs(y).sum()):
                y[:], damping = (y + anchor) / 2, 4 * damping
                continue
            y += shift
            least, anchor, damping = value, y.copy(), damping / 4
            work[kernels.BASIS], work[kernels.ROTATED] = basis, np.diag(w - shift)
            work[kernels.INVERSE] = np.eye(n)
            self._stencil[:] = w - shift + OFFSETS
            error = self._settle(damping)
            if error <= GOAL * self.tolerance:
                return
            if not math.isfinite(error):
                raise olframe.SolverError("Newton's method met a number that is not finite")
        raise olframe.SolverError(f"Newton's method did not converge in {MAX_STEPS} steps")

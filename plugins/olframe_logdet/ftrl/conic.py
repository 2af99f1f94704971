"""SCS and Clarabel, through cvxpy, on the reduced model."""

import warnings
from typing import Any

import cvxpy
import numpy as np

import olframe
from olframe import Floats
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet
from olframe_logdet.ftrl.solver import Solver

MAX_VIOLATION = 2e-3
"""The most that an answer may break a constraint by."""

MAX_GAP = 1e-3
"""The greatest duality gap of an answer, as a share of the trace plus the objective."""


def _options(name: str, tolerance: float) -> dict[str, Any]:
    """At the default tolerance SCS runs as cvxpy sets it up. Clarabel's error is the root of its gap."""
    if name == "scs":
        return {"eps_abs": tolerance / 10, "eps_rel": tolerance / 10}
    gap = tolerance**2 / 100
    return {"tol_gap_abs": gap, "tol_gap_rel": gap, "max_threads": 1}


class Conic(Solver):
    """One cvxpy problem, compiled once, whose only parameter is LᵀWL."""

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, tolerance: float, name: str) -> None:
        super().__init__(feasible, regulariser, tolerance)
        self.name, self._asked, self._options = name, name.upper(), _options(name, tolerance)
        shape = (feasible.side, feasible.side)
        self._reduced, self._gains = cvxpy.Variable(shape, PSD=True), cvxpy.Parameter(shape)
        self._constraints = feasible.constraints(self._reduced)
        objective = cvxpy.sum(cvxpy.multiply(self._gains, self._reduced)) + regulariser.expression(
            self._reduced
        )
        self._problem = cvxpy.Problem(cvxpy.Maximize(objective), self._constraints)

    def solve(self, gains: Floats) -> Floats:
        lift = self.feasible.lift
        self._gains.value, self._reduced.value = lift.T @ gains @ lift, None
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.filterwarnings("ignore", "Solution may be inaccurate")  # its residuals decide
                self._problem.solve(solver=self._asked, warm_start=True, **self._options)
        except (cvxpy.SolverError, ValueError, ArithmeticError) as error:
            raise olframe.SolverError(str(error)) from error
        reduced, status = self._reduced.value, self._problem.status
        if status not in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE):
            raise olframe.SolverError(f"it ended with the status {status}")
        if reduced is None or not np.isfinite(reduced).all():
            raise olframe.SolverError("it gave no finite answer")
        self.name = self._problem.solver_stats.solver_name.lower()
        self._judge(reduced, gains)
        return lift @ reduced @ lift.T

    def _judge(self, reduced: Floats, gains: Floats) -> None:
        """Accept an answer on its residuals: the status is too strict at times, and too lax at others."""
        z = np.linalg.eigvalsh(reduced)
        violation = max(-z[0], *(np.max(constraint.residual) for constraint in self._constraints))
        if violation > MAX_VIOLATION:
            raise olframe.SolverError(f"its answer is inaccurate: it breaks a constraint by {violation:.2g}")
        value = np.vdot(self._gains.value, reduced) + self.regulariser.value(np.maximum(z, 0)).sum()
        gap = self.ceiling(gains) - value
        if not gap <= MAX_GAP * (self.feasible.trace + abs(value)):
            raise olframe.SolverError(f"its answer is inaccurate: the duality gap is {gap:.2g}")

    def multipliers(self) -> Floats:
        return self.feasible.multipliers([constraint.dual_value for constraint in self._constraints])

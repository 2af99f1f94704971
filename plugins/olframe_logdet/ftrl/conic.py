"""SCS and Clarabel, through cvxpy, on the reduced model."""

import signal
import warnings
from typing import Any

import cvxpy
import numpy as np
import scs

import olframe
from olframe import Floats
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet
from olframe_logdet.ftrl.solver import Solver
from olframe_logdet.ftrl.spectrum import derivatives, eigen

MARGIN = 20
"""An answer is refused when a residual is this many times the tolerance, counted as at least 1e-4."""


def _options(name: str, tolerance: float) -> dict[str, Any]:
    """At the default tolerance SCS runs as cvxpy sets it up. Clarabel's error is the root of its gap."""
    if name == "scs":
        return {"eps_abs": tolerance / 10, "eps_rel": tolerance / 10}
    gap = tolerance**2 / 100
    return {"tol_gap_abs": gap, "tol_gap_rel": gap, "max_threads": 1}


class _Problem(cvxpy.Problem):  # type: ignore[misc]
    """SCS takes Ctrl-C for itself, and cvxpy would report it as a failure. This hands it back."""

    def unpack_results(self, solution: Any, *rest: Any) -> None:
        if isinstance(solution, dict) and solution["info"]["status_val"] == scs.SIGINT:
            signal.raise_signal(signal.SIGINT)
        super().unpack_results(solution, *rest)


class Conic(Solver):
    """One cvxpy problem, compiled once, whose only parameter is LᵀWL."""

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, tolerance: float, name: str) -> None:
        super().__init__(feasible, regulariser, tolerance)
        self.name, self._asked, self._options = name, name.upper(), _options(name, tolerance)
        self._rho = 1 / derivatives(regulariser)[0]
        shape = (feasible.side, feasible.side)
        self._reduced, self._gains = cvxpy.Variable(shape, PSD=True), cvxpy.Parameter(shape)
        self._constraints = feasible.constraints(self._reduced)
        objective = cvxpy.sum(cvxpy.multiply(self._gains, self._reduced)) + regulariser.expression(
            self._reduced
        )
        self._problem = _Problem(cvxpy.Maximize(objective), self._constraints)

    def solve(self, gains: Floats) -> Floats:
        lift = self.feasible.lift
        self._gains.value, self._reduced.value = lift.T @ gains @ lift, None
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.filterwarnings("ignore", "Solution may be inaccurate")  # its residuals decide
                # With a quadratic objective and a parameter, cvxpy 1.6 gives wrong multipliers.
                self._problem.solve(solver=self._asked, warm_start=True, use_quad_obj=False, **self._options)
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
        """Accept an answer on its residuals: the status is too strict at times, and too lax at others.

        The gap is of second order in the answer's error, so alone it would pass the last round's answer.
        The proximal step, which leaves only the optimum in place, is of first order.
        """
        lift, regulariser, limit = self.feasible.lift, self.regulariser, MARGIN * max(self.tolerance, 1e-4)
        z = np.linalg.eigvalsh(reduced)
        violation = max(-z[0], *(np.max(constraint.residual) for constraint in self._constraints))
        if not violation <= limit:
            raise olframe.SolverError(f"its answer is inaccurate: it breaks a constraint by {violation:.2g}")
        value = np.vdot(self._gains.value, reduced) + regulariser.value(np.maximum(z, 0)).sum()
        gap = self.ceiling(gains) - value
        if not gap <= limit / 2 * (self.feasible.trace + abs(value)):
            raise olframe.SolverError(f"its answer is inaccurate: the duality gap is {gap:.2g}")
        w, basis = eigen(self._rho * reduced + lift.T @ (gains + self.multipliers()) @ lift)
        step = np.abs((basis.T * regulariser.maximiser(w, self._rho)) @ basis - reduced).max()
        if not step <= limit * max(1, np.abs(gains).max() / 2):
            raise olframe.SolverError(f"its answer is inaccurate: a proximal step moves it by {step:.2g}")

    def multipliers(self) -> Floats:
        return self.feasible.multipliers([constraint.dual_value for constraint in self._constraints])

"""What Algorithm 1 asks of a solver."""

import abc
import math

import numpy as np
from scipy.linalg import eigvalsh

from olframe import Floats
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet
from olframe_logdet.ftrl.spectrum import conjugate


class Solver(abc.ABC):
    """Maximises ⟨W, Y⟩ + R over one set, for a run of W's, starting each time from its last answer.

    ``tolerance`` is the error that it aims to stay within in each probability.
    """

    name: str
    """The solver that runs, as ``details()`` reports it."""

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, tolerance: float) -> None:
        self.feasible, self.regulariser, self.tolerance = feasible, regulariser, tolerance

    @abc.abstractmethod
    def solve(self, gains: Floats) -> Floats:
        """The optimal Y for W = ``gains``. Raises :class:`olframe.SolverError` rather than guess."""

    @abc.abstractmethod
    def multipliers(self) -> Floats:
        """The polyhedron's multipliers N at the last answer: Z maximises ⟨W + N, Y⟩ + R over the cone."""

    def ceiling(self, gains: Floats) -> float:
        """An upper bound on the optimum. By weak duality it holds however poor the multipliers are."""
        feasible, multipliers = self.feasible, self.multipliers()
        pull = feasible.lift.T @ (gains + multipliers) @ feasible.lift
        if not np.isfinite(pull).all():
            return math.inf
        on_cone, _ = conjugate(self.regulariser, eigvalsh(pull), feasible.trace)
        return on_cone + feasible.polyhedron.support(-multipliers)

"""Regularisers: concave functions of a matrix's eigenvalues."""

import abc
import math
import numbers
from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

import olframe
from olframe import Floats, Game
from olframe_logdet.steps import MIN_ETA, Steps

MAX_ETA = 100.0
"""A larger step only follows the leader, and leaves nothing for the solvers to converge on."""

_MINUS_ONE, _MINUS_ZERO = np.array(-1.0), np.array(-0.0)  # NumPy is slower with Python's own floats


class Regulariser(abc.ABC):
    """R(Y) = Σ φ(z) over the eigenvalues z of Y = kA, for a strictly concave φ on z ≥ 0.

    The native solver calls ``value`` and ``maximiser``, each on an array of eigenvalues;
    SCS and Clarabel also need ``expression``. With ``round_cost`` the learner reports a bound.

    >>> class Frobenius(Regulariser):
    ...     def value(self, z): return -z * z / 2
    ...     def maximiser(self, w, rho): return np.maximum(w, 0) / (1 + rho)
    ...     def round_cost(self, eta): return eta / 4
    >>> match = olframe.play(olframe.Spec("logdet-ftrl", regulariser=Frobenius), "planted:n=6,rounds=100")
    >>> match.regret.upper <= match.certificate <= match.bound
    True
    """

    largest_side: ClassVar[Mapping[str, int]] = {"scs": 130, "clarabel": 50}
    """The side of the matrix at which a round of each cvxpy solver takes many seconds."""

    @abc.abstractmethod
    def value(self, z: Floats) -> Floats:
        """φ(z), which must be finite at 0."""

    @abc.abstractmethod
    def maximiser(self, w: Floats, rho: float) -> Floats:
        """The z ≥ 0 that maximises w·z + φ(z) - ρz²/2, for ρ ≥ 0; infinity where none does."""

    def expression(self, matrix: Any) -> Any:
        """R as a concave cvxpy expression of a positive semidefinite variable."""
        raise olframe.Unsupported(f"{type(self).__name__} has no cvxpy expression(); use solver=native")

    def round_cost(self, eta: float) -> float | None:
        """The most that a round can add to the regret at step η, or None if no theorem says.

        If -φ'' ≥ μ up to z = nk, then η/(4μ) will do.
        """
        return None

    def step(self, span: float, rounds: float) -> float:
        """The step for a horizon, where ``span`` is R's range: the best if a round costs bη."""
        slope = (self.round_cost(MIN_ETA) or MIN_ETA) / MIN_ETA
        return math.sqrt(span / (slope * rounds))

    def steps(self, game: Game, eta: float | None) -> Steps:
        """The step of each round, and the bound that they give."""
        return _Steps(game.n, game.k, game.rounds, eta, regulariser=self, span=self._span(game))

    def _span(self, game: Game) -> float:
        """R at the uniform distribution, where it is greatest, less R at a labeling, where it is least."""
        n, k = game.n, game.k
        zero, one, corner, top = self.value(np.array([0.0, 1.0, n, n * k])).tolist()
        if game.kind == "max-cut":
            return n * one - corner - (n - 1) * zero
        return corner - top + n * (k - 1) * (one - zero)


@attrs.frozen
class _Steps(Steps):
    """The log-det schedule, with another regulariser's range, step and cost."""

    regulariser: Regulariser = attrs.field(kw_only=True)
    span: float = attrs.field(kw_only=True)

    def __attrs_post_init__(self) -> None:
        eta = self.eta
        if eta is not None and not (isinstance(eta, numbers.Real) and MIN_ETA <= eta <= MAX_ETA):
            raise olframe.InputError(f"eta must be positive, from {MIN_ETA:g} to {MAX_ETA:g}; got {eta!r}")
        if not 0 < self.span < math.inf:
            name = type(self.regulariser).__name__
            raise olframe.InputError(f"the regulariser {name} must be strictly concave, and finite at 0")

    @property
    def range(self) -> float:
        return self.span

    def best(self, horizon: float) -> float:
        return self.regulariser.step(self.span, horizon)

    def cost(self, eta: float) -> float:
        cost = self.regulariser.round_cost(eta)
        return math.inf if cost is None else cost


@attrs.frozen
class LogDet(Regulariser):
    """logdet(I + Y), the regulariser of Christiano's "Online local learning via semidefinite programming"."""

    def value(self, z: Floats) -> Floats:
        return np.log1p(z)

    def maximiser(self, w: Floats, rho: float) -> Floats:
        if rho == 0:
            return _MINUS_ONE / np.minimum(np.maximum(w, _MINUS_ONE), _MINUS_ZERO) + _MINUS_ONE
        half = (w + rho) / (2 * rho)
        return np.maximum(half + np.sqrt(half * half + 1 / rho) - 1, 0)

    def expression(self, matrix: Any) -> Any:
        import cvxpy

        return cvxpy.log_det(np.eye(matrix.shape[0]) + matrix)

    def steps(self, game: Game, eta: float | None) -> Steps:
        return Steps(game.n, game.k, game.rounds, eta)


@attrs.frozen
class VonNeumann(Regulariser):
    """-tr(Y ln Y), the regulariser of matrix multiplicative weights."""

    # cvxpy models it with one semidefinite cone for each eigenvalue.
    largest_side: ClassVar[Mapping[str, int]] = {"scs": 50, "clarabel": 26}

    def value(self, z: Floats) -> Floats:
        return -z * np.log(np.maximum(z, np.finfo(float).tiny))

    def maximiser(self, w: Floats, rho: float) -> Floats:
        if rho == 0:
            return np.exp(w + _MINUS_ONE)
        from scipy.special import wrightomega

        return wrightomega(w + (math.log(rho) - 1)) / rho

    def expression(self, matrix: Any) -> Any:
        import cvxpy

        return cvxpy.von_neumann_entr(matrix)

    def round_cost(self, eta: float) -> float:
        return eta * math.exp(eta / 2) / 4

    def step(self, span: float, rounds: float) -> float:
        return 1 / (0.25 + math.sqrt(rounds / (4 * span)))

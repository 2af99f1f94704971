"""Algorithm 1's rounds: the sum of the payoffs, the items held, and the certificate."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

import olframe
from olframe import Floats, Game, Items
from olframe_logdet.ftrl.methods import Method
from olframe_logdet.ftrl.regularisers import Regulariser

if TYPE_CHECKING:
    from olframe_logdet.ftrl.solver import Solver

GROWTH = 1.2
"""The items held grow by this factor, since each growth starts the solver afresh."""

_THREADED_SIZE = 56  # BLAS gives smaller matrices one thread anyway
_LIMIT = 1 + 1e-9  # a reduction's sums may round past 1


class Leader:
    """Plays the maximiser of η·(payoff so far) + R. A solve waits until its answer is asked for."""

    def __init__(self, game: Game, regulariser: Regulariser, eta: float | None, method: Method) -> None:
        self._game, self._regulariser, self._method = game, regulariser, method
        self._steps = regulariser.steps(game, eta)
        self._played, self._eta, self._eta_until = 0, self._steps.at(1), self._steps.holds_until(1)
        self._solver = self._start(method.first_held)
        self._slots: dict[int, int] = {}
        self._gains = np.zeros((self._solver.feasible.size,) * 2)
        self._earned = 0.0
        """The learner's payoff, less the constant that every Y earns."""
        self._solution: Floats | None = None
        self._certificate: float | None = 0.0
        self._asked: tuple[Items, int, int, Floats] | None = None
        """This round's items, their places, and the prediction."""
        if method.solver == "native":
            # A cold solve and a warm one, so that no round waits for a kernel to load.
            self._solve()
            self._solve()

    def predict(self, items: Items) -> Floats:
        return self._ask(items)[3].copy()

    def update(self, items: Items, payoff: Floats) -> None:
        payoff = np.asarray(payoff, np.float64)
        values = payoff.ravel().tolist()
        low, high = min(values, default=0), max(values, default=0)
        if payoff.shape != self._game.shape or low < -_LIMIT or high > _LIMIT or math.isnan(sum(values)):
            raise olframe.InputError(
                f"a payoff has the shape {self._game.shape} and lies within [-1, 1]; got {payoff.tolist()}"
            )
        asked = self._asked
        _, i, j, played = asked if asked and asked[0] is items and type(items) is tuple else self._ask(items)
        if low < high:
            self._earned += self._solver.feasible.add(self._gains, self._eta, i, j, payoff, played)
            self._solution = None
        self._played += 1
        self._certificate = self._asked = None

    def bound(self) -> float | None:
        """The theorem's bound for exact play, given only while the certificate confirms it for this play."""
        self.certificate()
        bound = self._steps.bound(self._played)
        return bound if math.isfinite(bound) else None

    def certificate(self) -> float:
        """(a ceiling on the optimum - R at a labeling)/η - the payoff earned, and at most 2 a round."""
        if self._certificate is None:
            if self._solution is None:
                self._solve()
            feasible = self._solver.feasible
            zero, top = self._regulariser.value(np.array([0.0, feasible.trace])).tolist()
            floor = top + (feasible.side - 1) * zero
            with olframe.one_blas_thread():
                best = feasible.weight * (self._solver.ceiling(self._gains) - floor) / self._eta
            certificate = min(best - self._earned, 2.0 * self._played)
            bound = self._steps.bound(self._played)
            if not certificate <= bound:
                raise self._failure(
                    f"its answers certify a regret of {certificate:g}, above the bound {bound:g}"
                )
            self._certificate = certificate
        return self._certificate

    def details(self) -> dict[str, str | float | bool]:
        return {
            "solver": self._solver.name,
            "method": self._method.title,
            "regulariser": type(self._regulariser).__name__,
            "eta": self._eta,
            "items": len(self._slots),
            "side": self._solver.feasible.side,
        }

    def _ask(self, items: Items) -> tuple[Items, int, int, Floats]:
        if self._played >= self._eta_until:
            self._lower_step()
        slots = self._slots
        try:
            first, second = items
            i, j = slots[first], slots[second]
        except KeyError, TypeError, ValueError:
            i = j = -1
        if i == j:
            i, j = self._admit(items)
        solution = self._solve() if self._solution is None else self._solution
        self._asked = items, i, j, self._solver.feasible.block(solution, i, j)
        return self._asked

    def _lower_step(self) -> None:
        self.certificate()  # the rounds played are judged at the step that played them
        eta = self._steps.at(self._played + 1)
        self._gains *= eta / self._eta
        self._eta, self._eta_until, self._solution = eta, self._steps.holds_until(self._played + 1), None

    def _admit(self, items: Items) -> tuple[int, int]:
        """Check a query that has a new item, and make room for it."""
        n, slots, held = self._game.n, self._slots, self._solver.feasible.held
        first, second = self._game.check_query(items)
        needed = len(slots) + (first not in slots) + (second not in slots)
        if needed > held:
            planned = self._method.most_held if needed <= self._method.most_held else n
            self._solver = self._start(max(needed, min(math.ceil(GROWTH * held), planned)))
            self._gains = np.pad(self._gains, (0, self._solver.feasible.size - len(self._gains)))
            self._solution = None
        return slots.setdefault(first, len(slots)), slots.setdefault(second, len(slots))

    def _start(self, held: int) -> Solver:
        try:
            with olframe.one_blas_thread():
                return self._method.start(held)
        except olframe.SolverError as error:
            raise self._failure(str(error)) from error

    def _solve(self) -> Floats:
        try:
            if len(self._gains) < _THREADED_SIZE:
                self._solution = self._solver.solve(self._gains)
            else:
                with olframe.one_blas_thread():
                    self._solution = self._solver.solve(self._gains)
        except olframe.SolverError as error:
            raise self._failure(str(error)) from error
        return self._solution

    def _failure(self, cause: str) -> olframe.SolverError:
        return olframe.SolverError(
            f"the solver {self._method.solver} failed after {self._played} rounds: {cause}"
        )

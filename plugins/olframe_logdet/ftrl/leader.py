"""Algorithm 1's rounds: the sum of the payoffs, the items held, and the certificate."""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Iterator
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


class Leader:
    """Plays the maximiser of η·(payoff so far) + R. A solve waits until its answer is asked for."""

    def __init__(
        self,
        game: Game,
        regulariser: Regulariser,
        eta: float | None,
        solver: str,
        tolerance: float,
        max_side: int | None,
    ) -> None:
        self._game, self._regulariser = game, regulariser
        self._steps = regulariser.steps(game, eta)
        self._method = Method(game, regulariser, solver, tolerance, max_side)
        self._slots: dict[int, int] = {}
        self._solver: Solver = self._method.start(self._method.first_held)
        self._gains = np.zeros((self._solver.feasible.size,) * 2)
        self._played, self._eta = 0, self._steps.at(1)
        self._eta_until = self._steps.holds_until(1)
        self._lead = 0.0
        """The payoff that the learner earned, less the part that every Y earns."""
        self._solution: Floats | None = None
        self._certificate: float | None = 0.0

    def predict(self, items: Items) -> Floats:
        i, j = self._ready(items)
        return self._solver.feasible.block(self._solved(), i, j)

    def update(self, items: Items, payoff: Floats) -> None:
        payoff = np.asarray(payoff, dtype=np.float64)
        values = payoff.ravel().tolist()
        if payoff.shape != self._game.shape or not all(-1 - 1e-9 <= value <= 1 + 1e-9 for value in values):
            raise olframe.InputError(
                f"a payoff has the shape {self._game.shape} and lies within [-1, 1]; got {payoff.tolist()}"
            )
        i, j = self._ready(items)
        if min(values) < max(values):
            feasible = self._solver.feasible
            earned = float(np.vdot(feasible.block(self._solved(), i, j), payoff))
            self._lead += earned - feasible.add(self._gains, i, j, payoff)
            self._solution = None
        self._played += 1
        self._certificate = None

    def bound(self) -> float | None:
        """The theorem's bound for exact play, given only while the certificate confirms it for this play."""
        self.certificate()
        bound = self._steps.bound(self._played)
        return bound if math.isfinite(bound) else None

    def certificate(self) -> float:
        """(ceiling on the optimum - R at a labeling)/η - payoff earned, and at most 2 a round."""
        if self._certificate is None:
            self._solved()
            feasible = self._solver.feasible
            zero, top = self._regulariser.value(np.array([0.0, feasible.trace])).tolist()
            least = top + (feasible.side - 1) * zero
            with self._blame():
                best = feasible.weight * (self._solver.ceiling(self._eta * self._gains) - least) / self._eta
                certificate, bound = (
                    min(best - self._lead, 2.0 * self._played),
                    self._steps.bound(self._played),
                )
                if not certificate <= bound:
                    raise olframe.SolverError(
                        f"its answers certify a regret of {certificate:.6g}, above the bound of {bound:.6g}"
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
        }

    def _ready(self, items: Items) -> tuple[int, int]:
        """Take up this round's step, and return the items' places."""
        if self._played >= self._eta_until:
            self.certificate()  # the rounds played are judged at the step that played them
            self._eta = self._steps.at(self._played + 1)
            self._eta_until, self._solution = self._steps.holds_until(self._played + 1), None
        try:
            first, second = map(operator.index, items)
        except (TypeError, ValueError):
            first = second = -1
        if first == second or not (0 <= first < self._game.n and 0 <= second < self._game.n):
            raise olframe.InputError(
                f"a query is 2 distinct items from 0 to {self._game.n - 1}; got {items!r}"
            )
        slots = self._slots
        if first not in slots or second not in slots:
            self._hold(len(slots) + (first not in slots) + (second not in slots))
        return slots.setdefault(first, len(slots)), slots.setdefault(second, len(slots))

    def _hold(self, count: int) -> None:
        held = self._solver.feasible.held
        if count > held:
            self._solver = self._method.start(
                max(count, min(math.ceil(GROWTH * held), self._method.most_held))
            )
            self._gains = np.pad(self._gains, (0, self._solver.feasible.size - len(self._gains)))
            self._solution = None

    def _solved(self) -> Floats:
        if self._solution is None:
            try:
                self._solution = self._solver.solve(self._eta * self._gains)
            except olframe.SolverError:
                with self._blame():
                    raise
        return self._solution

    @contextlib.contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except olframe.SolverError as error:
            raise olframe.SolverError(
                f"the solver {self._method.solver} failed after {self._played} rounds: {error}"
            ) from error

"""Mirror descent in ``Game.local``, where a prediction is a table over the two items' labels."""

from __future__ import annotations

import numpy as np

import olframe
from olframe_logdet.omd.descent import Descent
from olframe_logdet.omd.projection_kernels import P, work_arrays
from olframe_logdet.omd.sigma import Sigma
from olframe_logdet.omd.table_kernels import in_range, learn, play

_LEAST_MEASURED = 1e-6
"""At a smaller step a round's true cost is lost in rounding, so the worst is charged."""


class Tables(Descent):
    """Σ has k rows per item, and starts at I + kA for the uniform distribution's A."""

    def __init__(self, game: olframe.Game, eta: float | None) -> None:
        super().__init__(game, eta)
        self._work = work_arrays(game.k)
        self._blocks, self._vectors = self._work[:2]

    def _prior(self) -> Sigma:
        return Sigma(2 * np.eye(self.game.k) - 1 / self.game.k, shared=1 / self.game.k)

    def _begin(self, capacity: int) -> None:
        super()._begin(capacity)
        self._projected: tuple[int, int] | None = None

    def _project(self, items: olframe.Items) -> None:
        """Leave the projection for this query in the work arrays, unless it is there."""
        query = first, second = self._checked(items)
        if query != self._projected:
            sigma, self._projected = self._sigma, None
            i, j = self._rows.get(first, 0), self._rows.get(second, 0)
            if not play(sigma.panels, sigma.pending, sigma.held, i, j, *self._work):
                raise olframe.SolverError(f"logdet-omd's Newton method did not converge on the pair {query}")
            self._projected = query

    def predict(self, items: olframe.Items) -> olframe.Floats:
        self._project(items)
        return self._vectors[P].reshape(self.game.shape).copy()

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        try:
            table = np.array(payoff, dtype=np.float64, order="C")
        except (TypeError, ValueError):
            raise self._bad_payoff(payoff) from None
        if table.shape != self.game.shape or not in_range(table):
            raise self._bad_payoff(payoff)
        self._project(items)
        i, j = self._admit(items)
        sigma, self._projected = self._sigma, None
        cost = learn(
            sigma.panels, sigma.pending, sigma.held, i, j, self._blocks, self._vectors, table,
            self._step, sigma.side, sigma.delayed,
        )  # fmt: skip
        self._costs += cost if self._step > _LEAST_MEASURED else self._steps.cost(self._step)
        self._end_rounds(1)

"""Mirror descent in ``Game.local``, where a prediction is a table over the two items' labels."""

import numpy as np

import olframe
from olframe_logdet.omd.descent import Descent
from olframe_logdet.omd.projection_kernels import P, project, work_arrays
from olframe_logdet.omd.schedules import Tuning
from olframe_logdet.omd.sigma import Sigma
from olframe_logdet.omd.table_kernels import in_range, learn, pose_first, pose_second

_LEAST_MEASURED = 1e-6
"""At a smaller step a round's true cost is lost in rounding, so the worst is charged."""


class Tables(Descent):
    """Σ has k rows per item, and starts at δI + kA for the uniform distribution's A."""

    _best_shift = 0.8

    def __init__(self, game: olframe.Game, tuning: Tuning) -> None:
        super().__init__(game, tuning)
        self._work = work_arrays(game.k)
        self._blocks, self._vectors = self._work[:2]

    def _prior(self, shift: float) -> Sigma:
        return Sigma((1 + shift) * np.eye(self.game.k) - 1 / self.game.k, shared=1 / self.game.k)

    def _constants(self, shift: float) -> tuple[int, float]:
        return self.game.k - 1, ((1 + shift) ** 2 + 1) / 4

    def _begin(self, capacity: int, shift: float | None = None) -> None:
        super()._begin(capacity, shift)
        self._projected: tuple[int, int] | None = None

    def _project(self, items: olframe.Items) -> None:
        """Leave the projection for this query in the work arrays, unless it is there."""
        query = first, second = self._checked(items)
        if query != self._projected:
            sigma, self._projected = self._sigma, None
            i, j = self._rows.get(first, 0), self._rows.get(second, 0)
            pose_first(
                sigma.panels, sigma.pending, sigma.held, i, j, self._shift, self._blocks, self._vectors
            )
            self._solve(query)
            self._projected = query

    def _solve(self, query: olframe.Items) -> None:
        if not project(self._shift, *self._work):
            name = self._tuning.name
            raise olframe.SolverError(f"{name}'s Newton method did not converge on the pair {query}")

    def predict(self, items: olframe.Items) -> olframe.Floats:
        self._project(items)
        return self._vectors[P].reshape(self.game.shape).copy()

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        try:
            table = np.array(payoff, dtype=np.float64, order="C")
        except TypeError, ValueError:
            raise self._bad_payoff(payoff) from None
        if table.shape != self.game.shape or not in_range(table):
            raise self._bad_payoff(payoff)
        self._project(items)
        self._projected = None
        pose_second(table, self._step, self._shift, self._blocks, self._vectors)
        self._solve(items)
        (i, j), sigma = self._admit(items), self._sigma
        cost = learn(
            sigma.panels, sigma.pending, sigma.held, i, j, self._shift, self._blocks, self._vectors,
            sigma.side, sigma.delayed,
        )  # fmt: skip
        self._costs += cost / self._step if self._step > _LEAST_MEASURED else self._steps.cost(self._step)
        self._end_rounds(1)

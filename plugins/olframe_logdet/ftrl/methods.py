"""Choose the feasible set and the solver for a game, and refuse a game that is too large for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import olframe
from olframe import Game
from olframe_logdet.ftrl.regularisers import Regulariser
from olframe_logdet.ftrl.sets import Correlations, FeasibleSet, Marginals

if TYPE_CHECKING:
    from olframe_logdet.ftrl.solver import Solver

SETS: dict[str, type[FeasibleSet]] = {"max-cut": Correlations, "clusters": Correlations, "local": Marginals}

LARGEST_SIDE = {"newton": 1000, "splitting": 300}
"""The side of the matrix at which a round takes about a second."""

_MATRICES = {"newton": 14, "splitting": 40, "cvxpy": 3000}
"""A method's peak memory, in matrices of Y's size."""

FIRST_SIDE = 32
"""The side that a native solver starts with: below it, a smaller matrix saves little."""


class Method:
    """Builds solvers for a growing number of a game's items."""

    def __init__(
        self, game: Game, regulariser: Regulariser, solver: str, tolerance: float, max_side: int | None
    ) -> None:
        self._game, self._regulariser, self._tolerance, self.solver = game, regulariser, tolerance, solver
        self._set = SETS.get(game.kind, Marginals)
        self.most_held = game.n if game.rounds is None else min(game.n, 2 * game.rounds)
        if solver == "native":
            self.title = "newton" if game.k == 2 and self._set is Correlations else "splitting"
            self._max_side = max_side or LARGEST_SIDE[self.title]
            self.first_held = min(self.most_held, max(2, FIRST_SIDE // (game.k - 1)))
        else:
            self.title = "cvxpy"
            self._max_side = max_side or regulariser.largest_side[solver]
            self.first_held = self.most_held  # compiling a larger problem costs more than it saves
        self._admit(self.most_held)

    def _admit(self, held: int) -> FeasibleSet:
        game = self._game
        feasible = self._set(game.n, game.k, held)
        side, size = feasible.side, 8 * _MATRICES[self.title] * feasible.size**2
        if self.solver == "clarabel":  # its Newton system is dense in the entries of the cones
            size += 100 * side**4
        what = f"solver={self.solver} on {held:,} items with {game.k} labels"
        olframe.require_memory(size, f"{what}, a {side:,} × {side:,} matrix,")
        if side > self._max_side:
            raise olframe.TooLarge(
                f"{what} would need to decompose a {side:,} × {side:,} matrix many times a round, in "
                f"{size / 1e9:.3g} GB; the limit is a side of {self._max_side:,} "
                "(set max_side to change it). logdet-omd has the log-det bound at a small part of the cost"
            )
        return feasible

    def start(self, held: int) -> Solver:
        """A new solver for ``held`` items."""
        problem = self._admit(held), self._regulariser, self._tolerance
        if self.title == "newton":
            from olframe_logdet.ftrl.newton import Newton

            return Newton(*problem)
        if self.title == "splitting":
            from olframe_logdet.ftrl.splitting import Splitting

            return Splitting(*problem)
        from olframe_logdet.ftrl.conic import Conic

        return Conic(*problem, self.solver)

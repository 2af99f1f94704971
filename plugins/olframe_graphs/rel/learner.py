"""The lecture's strategy, by the best method that the graph and the potential allow."""

from collections.abc import Callable
from typing import Any, Literal

import attrs
import numpy as np

import olframe
from olframe_graphs.rel import table
from olframe_graphs.rel.relaxation import RelMethod
from olframe_graphs.vertices import VertexLearner, check_budget, clip

_ROUNDING = 1e-9


@attrs.define(eq=False)
class Rel(VertexLearner):
    """The lecture's strategy: mistakes ≤ Φ(labels) + Rel(∅), exactly or by random playouts.

    ``potential`` is Φ, in mistakes:

    - ``distance``: the Hamming distance to the labelings that cut at most ``budget``, the game's by default.
      At 0 they are the two constant labelings, as in the lecture's star example.
    - ``eq20``: that distance plus the constant that makes it achievable.
    - ``eq21``: n·scale·y'Ly. No ``scale`` makes it achievable; the default is the largest that is smooth.
    - a function of an array of n labels ±1, for n ≤ 22. If ``vectorized``, it takes a labeling in each row.

    Φ is smooth if one flip changes it by at most 1, and achievable if Rel(∅) ≤ 0. ``playouts`` is their
    number in a round, where they are needed.

    >>> spec = olframe.Spec("rel", potential=lambda y: 2 * (y[0] < 0))
    >>> rel = olframe.make_learner(spec, olframe.Game.bits(2, order=[0, 1]))
    >>> [rel.details()[key] for key in ("method", "rel_empty", "smooth", "achievable")]
    ['minimax', 0.5, False, False]
    """

    rng: np.random.Generator
    budget: float | None = None
    potential: Literal["distance", "eq20", "eq21"] | Callable[..., Any] = "distance"
    vectorized: bool = False
    scale: float | None = None
    playouts: int | None = None
    _budget: float = attrs.field(init=False, repr=False)
    _relaxation: RelMethod = attrs.field(init=False, repr=False)

    def _start(self) -> None:
        self._budget = self.game.budget if self.budget is None else check_budget(self.budget)
        if self.playouts is not None and self.playouts < 1:
            raise olframe.InputError(f"playouts must be at least 1; got {self.playouts}")
        if self.scale is not None and (self.potential != "eq21" or self.scale < 0):
            raise olframe.InputError("scale goes with potential=eq21, and must be at least 0")
        if self.budget is not None and not self._has_budget:
            raise olframe.InputError("budget goes with potential=distance or eq20, and no other")
        if self._has_budget:
            self._relaxation = self._for_distance()
        elif self.potential == "eq21":
            self._relaxation = self._for_cut_size()
        elif callable(self.potential):
            self._require_table("a potential written as a function")
            self._relaxation = self._for_table(table.tabulate(self.potential, self.game.n, self.vectorized))
        else:
            raise olframe.InputError(
                f"potential is distance, eq20, eq21 or a function; got {self.potential!r}"
            )

    @property
    def _has_budget(self) -> bool:
        return self.potential in ("distance", "eq20")

    def _for_distance(self) -> RelMethod:
        from olframe_graphs.rel import counting, playouts

        game, adjacency, allowance = self.game, self.game.adjacency, olframe.cut_allowance(self._budget)
        degrees = np.diff(adjacency.indptr)
        if 0 < 2 * degrees.max() == adjacency.nnz == 2 * (game.n - 1) and np.ptp(adjacency.data) == 0:
            return counting.Star(
                game.n, int(degrees.argmax()), int(min(allowance / adjacency.data[0], game.n))
            )
        if (adjacency.data > allowance).all():
            return counting.Components(game)
        if game.n <= table.MOST_VERTICES:
            distances = table.distances(adjacency, self._budget)
            return table.from_table(game, distances, distances)
        if forest := olframe.Forest.of(adjacency, self._budget):
            return playouts.TreePlayouts(game, self.rng, self.playouts, self._budget, forest)
        return playouts.CutPlayouts(game, self.rng, self.playouts, self._budget)

    def _for_cut_size(self) -> RelMethod:
        from olframe_graphs.rel import counting

        adjacency, n = self.game.adjacency, self.game.n
        smooth_price = 1 / (float(adjacency.sum(axis=1).max()) or 1)
        price = smooth_price if self.scale is None else 4 * n * self.scale
        if n > table.MOST_VERTICES and price <= smooth_price:
            return counting.CutSize(adjacency, price)
        self._require_table(f"eq21 with a scale above {smooth_price / (4 * n):.3g}, which is not smooth,")
        return self._for_table(price * olframe.cut_weights(adjacency))

    def _require_table(self, what: str) -> None:
        if self.game.n > table.MOST_VERTICES:
            raise olframe.TooLarge(
                f"{what} is evaluated at all 2^{self.game.n} labelings; "
                f"the limit is {table.MOST_VERTICES} vertices"
            )

    def _for_table(self, values: olframe.Floats) -> RelMethod:
        return table.from_table(self.game, values, table.distances(self.game.adjacency, self.game.budget))

    def _mean(self, vertex: int) -> float:
        return clip(self._relaxation.mean(vertex))

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        self._relaxation.reveal(vertex, label)

    def mistake_bound(self) -> float:
        rel = self._relaxation
        potential = rel.potential(self._labels)
        return (self._distance(self._budget) if potential is None else potential) + rel.shift + rel.sampling

    def bound(self) -> float | None:
        rel = self._relaxation
        if rel.excess is None or self._budget < self.game.budget:
            return None
        return self._regret(rel.excess + rel.shift + rel.sampling)

    def details(self) -> dict[str, str | float | bool]:
        """``achievable`` is left out where an envelope stands in for Φ and cannot settle it."""
        rel = self._relaxation
        shift = 0.0 if self.potential == "eq20" else rel.shift
        found: dict[str, str | float | bool] = {
            "method": rel.method,
            "rel_empty": shift,
            "smooth": rel.smooth,
        }
        if self._has_budget:
            found["budget"] = self._budget
        if self.potential == "eq20":
            found["constant"] = rel.shift
        if shift <= _ROUNDING or shift - rel.looseness > _ROUNDING:
            found["achievable"] = shift <= _ROUNDING
        return {**found, **rel.details(), "note": self._note(found.get("achievable"))}

    def _note(self, achievable: object) -> str:
        rel = self._relaxation
        if not self._has_budget:
            smooth = "smooth" if rel.smooth else "not smooth"
            verdicts: dict[object, str] = {
                True: "achievable",
                False: "unachievable",
                None: "achievable in the order 0, 1, … if the game promises that order",
            }
            return (
                f"Exact ({rel.method}): the potential is {smooth}, and {verdicts[achievable]}; "
                f"mistakes ≤ potential + Rel(∅), which is {rel.shift:.4g}."
            )
        labelings = f"labeling that cuts at most {self._budget:g}" if self._budget else "labeling with no cut"
        constant = "the constant of eq20" if self.potential == "eq20" else "Rel(∅)"
        if rel.sampling:
            return (
                f"By {rel.method}: {constant} is at most {rel.shift:.4g}, and sampling adds "
                f"{rel.sampling:.4g} mistakes. The bounds hold in expectation."
            )
        return (
            f"Exact ({rel.method}): mistakes ≤ distance to the nearest {labelings} + {constant}, "
            f"which is {rel.shift:.4g}."
        )

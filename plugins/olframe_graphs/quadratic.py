"""The deterministic relaxation of the lecture's strategy."""

import math

import attrs
import numpy as np

import olframe
from olframe_graphs.dense import inverse
from olframe_graphs.vertices import VertexLearner, check_budget, clip, refuse_if_slow

_WORST_CONDITION = 1e10


@attrs.define(eq=False)
class RelQuadratic(VertexLearner):
    """The lecture's strategy relaxed to an ellipsoid: deterministic, on any graph, in any order.

    With L the Laplacian and K = 4·budget, M = 2(L/K + I/n)⁻¹ gives an ellipsoid f'M⁻¹f ≤ 1 that holds every
    labeling within the budget. Rel = ½√(g'Mg + Σ M_uu over the hidden u), where g holds the labels that
    were not guessed with certainty. Then mistakes ≤ distance to those labelings + ½√tr M.

    ``budget`` is the game's, or 1 where that is 0. M is dense, and on real graphs it predicts poorly.

    >>> match = olframe.play("rel-quadratic:budget=0", "star-graph:n=100")
    >>> match.mistakes <= match.mistake_bound == 1 + 100**0.5 / 2
    True
    """

    budget: float | None = None
    _budget: float = attrs.field(init=False, repr=False)
    _groups: olframe.Ints = attrs.field(init=False, repr=False)
    """Each vertex's row of M. At budget 0 a component shares one, and M is diagonal."""
    _matrix: olframe.Floats | None = attrs.field(init=False, repr=False)
    _diagonal: olframe.Floats = attrs.field(init=False, repr=False)
    _pull: olframe.Floats = attrs.field(init=False, repr=False)
    """Mg."""
    _square: float = attrs.field(init=False, repr=False)
    """(2·Rel)²."""
    _shift: float = attrs.field(init=False, repr=False)

    def _start(self) -> None:
        import scipy.sparse
        from scipy.sparse import csgraph

        n, adjacency = self.game.n, self.game.adjacency
        self._budget = (self.game.budget or 1) if self.budget is None else check_budget(self.budget)
        if self._budget == 0:
            self._groups, self._matrix = csgraph.connected_components(adjacency, directed=False)[1], None
            self._diagonal = n / np.bincount(self._groups)
        else:
            what = f"rel-quadratic on {n:,} vertices"
            olframe.require_memory(8 * n**2, what)
            refuse_if_slow(n**3 / 2e10, what)
            # A lighter edge only widens the ellipsoid, while a heavy one would round I/n away.
            heaviest = _WORST_CONDITION / (n * max(np.diff(adjacency.indptr).max(), 1))
            scaled = adjacency.copy()
            scaled.data = np.minimum(scaled.data, heaviest * 4 * self._budget) / (4 * self._budget)
            form = csgraph.laplacian(scaled) + scipy.sparse.eye_array(n) / n
            self._groups, self._matrix = np.arange(n), inverse(form / 2, "rel-quadratic")
            self._diagonal = self._matrix.diagonal().copy()
        self._pull = np.zeros(len(self._diagonal))
        self._square = float(self._diagonal[self._groups].sum())
        self._shift = math.sqrt(self._square) / 2

    def _score(self, vertex: int) -> float:
        """Rel after the label +1, less Rel after -1."""
        a, b = self._square, self._pull[self._groups[vertex]]
        return (math.sqrt(max(a + 2 * b, 0)) - math.sqrt(max(a - 2 * b, 0))) / 2

    def _mean(self, vertex: int) -> float:
        return clip(self._score(vertex))

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        row = self._groups[vertex]
        # A label guessed with certainty must stay out of g: the clipped q earned less than its score.
        if not label or label * self._score(vertex) >= 1:
            self._square -= self._diagonal[row]
            return
        self._square += 2 * label * self._pull[row]
        if self._matrix is None:
            self._pull[row] += label * self._diagonal[row]
        else:
            self._pull += label * self._matrix[row]

    def mistake_bound(self) -> float:
        return self._distance(self._budget) + self._shift

    def bound(self) -> float | None:
        return self._regret(self._shift if self._budget >= self.game.budget else None)

    def details(self) -> dict[str, str | float | bool]:
        note = f"Mistakes ≤ distance to the labelings within budget {self._budget:g} + {self._shift:.4g}."
        return {"method": "quadratic", "budget": self._budget, "rel_empty": self._shift, "note": note}

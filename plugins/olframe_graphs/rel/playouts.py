"""Rel by random playouts: give the hidden vertices random labels, and ask an oracle for Φ."""

import abc
import math

import numpy as np
import scipy.sparse

import olframe
from olframe_graphs.rel.complexity import Complexity
from olframe_graphs.rel.relaxation import RelMethod
from olframe_graphs.vertices import Labels, askable, refuse_if_slow

_FEWEST_PLAYOUTS = 16
_AIMED_SECONDS = 10
_BATCH_CELLS = 50_000
_SECONDS_PER_TREE_STEP = 1.5e-9
_SECONDS_PER_FLOW_ARC = 2.5e-7
_FLOW_UNIT = 2**10


class Playouts(RelMethod):
    """q is the mean over r fresh playouts of Φ(this vertex -1) - Φ(this vertex +1).

    Nature sees q, so its error of at most 1/√r costs 1/(2√r) mistakes a round, in expectation.
    """

    def __init__(
        self, game: olframe.Game, rng: np.random.Generator, playouts: int | None, seconds: float
    ) -> None:
        """``seconds`` estimates one call of the oracle."""
        self._rng, self._hidden, self._labels = rng, askable(game), np.zeros(game.n, dtype=np.int64)
        rounds = game.rounds or int(self._hidden.sum())
        each = 2 * rounds * seconds
        self._playouts = playouts or max(_FEWEST_PLAYOUTS, min(4 * rounds, int(_AIMED_SECONDS / each)))
        refuse_if_slow(
            each * self._playouts, f"rel on {game.n:,} vertices, at {self._playouts:,} playouts a round,"
        )
        self._batch = max(1, min(self._playouts, _BATCH_CELLS // (game.n + game.adjacency.nnz)))
        self.sampling = rounds / (2 * math.sqrt(self._playouts))

    @abc.abstractmethod
    def _gain(self, labelings: olframe.Ints) -> float:
        """The sum over the rows y of (the number of +1 in y) - Φ(y)."""

    def mean(self, vertex: int) -> float:
        total = 0.0
        for done in range(0, self._playouts, self._batch):
            count = min(self._batch, self._playouts - done)
            coins = 2 * self._rng.integers(2, size=(count, len(self._labels))) - 1
            labelings = np.where(self._hidden, coins, self._labels)
            for label in (-1, 1):
                labelings[:, vertex] = label
                total += label * self._gain(labelings)
        return total / self._playouts - 1

    def reveal(self, vertex: int, label: int) -> None:
        self._labels[vertex], self._hidden[vertex] = label, not label

    def details(self) -> dict[str, str | float | bool]:
        return {"playouts": self._playouts, "sampling": self.sampling}


class TreePlayouts(Playouts):
    """Φ is the distance to the labelings within the budget, by dynamic programming."""

    method = "playouts over a tree program"

    def __init__(
        self,
        game: olframe.Game,
        rng: np.random.Generator,
        playouts: int | None,
        budget: float,
        forest: olframe.Forest,
    ) -> None:
        super().__init__(game, rng, playouts, forest.steps * _SECONDS_PER_TREE_STEP)
        self._forest = forest
        self.shift = min(game.n / 2, Complexity(game.adjacency).best_price(budget)[1])

    def _gain(self, labelings: olframe.Ints) -> float:
        return float(self._forest.best_values(labelings.astype(np.float64)).sum())


class CutPlayouts(Playouts):
    """Φ(y) = min over f of d(y, f) + λ·cut(f), by a minimum cut. λ minimises the bound."""

    method = "playouts over minimum cuts"

    def __init__(
        self, game: olframe.Game, rng: np.random.Generator, playouts: int | None, budget: float
    ) -> None:
        adjacency = game.adjacency
        super().__init__(game, rng, playouts, (adjacency.nnz + 2 * game.n) * _SECONDS_PER_FLOW_ARC)
        self._price = Complexity(adjacency).best_price(budget)[0]
        # Rounding the penalties down keeps Φ ≤ distance + λ·budget. No minimum cut pays more than n.
        capacities = adjacency.copy()
        capacities.data = np.floor(_FLOW_UNIT * np.minimum(self._price * adjacency.data, game.n))
        capacities.eliminate_zeros()
        self._capacities = capacities.astype(np.int32)
        self._copies = scipy.sparse.block_diag([self._capacities] * self._batch, format="csr")
        self.shift, self.excess = Complexity(capacities / _FLOW_UNIT).at(1), self._price * budget

    def _gain(self, labelings: olframe.Ints) -> float:
        """One flow serves a batch, on disjoint copies of the graph."""
        gains = np.zeros(self._copies.shape[0], dtype=np.int64)
        gains[: labelings.size] = _FLOW_UNIT * labelings.ravel()
        return float(np.maximum(olframe.min_cut(self._copies, gains)[1], 0).sum()) / _FLOW_UNIT

    def potential(self, labels: Labels) -> float:
        left = olframe.min_cut(self._capacities, _FLOW_UNIT * labels.astype(np.int64))[1]
        return float((labels > 0).sum() - np.maximum(left, 0).sum() / _FLOW_UNIT)

    def details(self) -> dict[str, str | float | bool]:
        return {**super().details(), "price": self._price}

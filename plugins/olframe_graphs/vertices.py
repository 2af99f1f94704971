"""What the learners of the vertex games share: the rules of a round, and the record of the labels."""

import abc

import attrs
import numpy as np
from numpy.typing import NDArray

import olframe

Labels = NDArray[np.int8]
"""-1 or +1 for each vertex; 0 for one that has not come, or that paid both labels alike."""


@attrs.define(eq=False)
class VertexLearner(abc.ABC):
    """A learner that gives q in [-1, 1], the mean of its guess, and learns the label that paid more.

    A round costs (1 - q·label)/2 mistakes, whatever is at stake in it.
    """

    game: olframe.Game
    _asked: bytearray = attrs.field(init=False, repr=False)
    _labels: Labels = attrs.field(init=False, repr=False)
    _stake: float = attrs.field(init=False, repr=False, default=0.0)
    _stakes_differ: bool = attrs.field(init=False, repr=False, default=False)

    def __attrs_post_init__(self) -> None:
        if self.game.kind not in ("node-labels", "bits"):
            raise olframe.Unsupported(
                f"it labels vertices (node-labels or bits), and this is {self.game.kind}"
            )
        self._asked = bytearray(self.game.n)
        self._labels = np.zeros(self.game.n, dtype=np.int8)
        self._start()

    @abc.abstractmethod
    def _start(self) -> None: ...

    @abc.abstractmethod
    def _mean(self, vertex: int) -> float: ...

    @abc.abstractmethod
    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        """``label`` is 0 after a tie."""

    def predict(self, items: olframe.Items) -> olframe.Floats:
        plus = (1 + self._mean(self._vertex(items))) / 2
        return np.array((1 - plus, plus))

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        vertex = self._vertex(items)
        minus, plus = payoff.tolist() if type(payoff) is np.ndarray else map(float, payoff)
        label, stake = (plus > minus) - (plus < minus), abs(plus - minus)
        if label and stake != self._stake:
            self._stakes_differ, self._stake = self._stake > 0, stake
        self._learn(vertex, label, payoff)
        self._asked[vertex], self._labels[vertex] = 1, label

    def _vertex(self, items: olframe.Items) -> int:
        if len(items) != 1 or not 0 <= items[0] < len(self._asked):
            raise olframe.InputError(f"a query is one vertex, from 0 to {self.game.n - 1}; got {items!r}")
        if self._asked[items[0]]:
            raise olframe.InputError(f"vertex {items[0]} has come before; each vertex comes once")
        return int(items[0])

    def _regret(self, excess: float | None) -> float | None:
        """The regret, in payoff units, of making ``excess`` more mistakes than the best labeling.

        Counting mistakes says nothing about regret once some cost more than others.
        """
        return None if excess is None or self._stakes_differ else 2 * max(excess, 0.0)

    def _distance(self, budget: float) -> float:
        """The mistakes of a labeling that cuts at most ``budget``: the fewest, where that can be found."""
        vertices = np.flatnonzero(self._labels)
        labels = self._labels[vertices].astype(np.float64)
        totals = olframe.Totals(vertices[:, None], np.stack([-labels, labels], axis=1))
        return (len(vertices) - attrs.evolve(self.game, budget=budget).best(totals).lower) / 2


def askable(game: olframe.Game) -> NDArray[np.bool_]:
    """Which vertices may come."""
    if game.order is None:
        return np.ones(game.n, dtype=np.bool_)
    return np.bincount(game.order, minlength=game.n) > 0


def check_budget(budget: float) -> float:
    if not 0 <= budget < np.inf:
        raise olframe.InputError(f"budget must be a number of cut edges, at least 0; got {budget!r}")
    return budget


def clip(q: float) -> float:
    return max(-1.0, min(1.0, float(q)))


def refuse_if_slow(seconds: float, what: str, instead: str = "use rel-guarded, which auto plays") -> None:
    """Raise TooLarge for a match that an estimate puts at more than an hour."""
    if seconds > 3600:
        raise olframe.TooLarge(f"{what} would take about {seconds / 3600:,.1f} hours; {instead}")

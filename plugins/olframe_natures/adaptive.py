"""The ``adaptive-max-cut`` Nature, whose strategy serves every game."""

import heapq
from collections.abc import Iterator

import attrs
import numpy as np

from olframe import Floats, Game, Items
from olframe_natures.generated import Generated, lean

_CANDIDATES = 4


class _Trader:
    """Buys low and sells high against a hidden labeling.

    With two outcomes, answering by the labeling when the learner's lean toward it is x adds 1 - x to the
    regret, and answering against it takes 1 - x away and pushes the lean down. So the trader asks where it
    expects the lowest lean, and answers against the labeling only above a price. The price starts at 0,
    which contradicts the learner, and rises to 1, when no rounds are left to profit from a push.
    """

    def __init__(self, game: Game, candidates: Iterator[tuple[Items, Floats]]) -> None:
        self._candidates, self._rounds, self._round = candidates, game.rounds or 1, 0
        self._asked: dict[frozenset[int], float] = {}
        self._first_lean = [0.0] * game.n  # at the latest new query of each item
        self._truth = np.zeros(game.shape)

    def _expected_lean(self, candidate: tuple[Items, Floats]) -> float:
        items = candidate[0]
        known = self._asked.get(frozenset(items))
        return sum([self._first_lean[item] for item in items]) / len(items) if known is None else known

    def present(self) -> Items:
        items, self._truth = min(
            [next(self._candidates) for _ in range(_CANDIDATES)], key=self._expected_lean
        )
        return items

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        self._round += 1
        seen, query = lean(prediction, self._truth), frozenset(items)
        if query not in self._asked:
            for item in items:
                self._first_lean[item] = seen
        buys = seen <= (self._round / self._rounds) ** 4
        self._asked[query] = (seen + (1 if buys else -1)) / 2  # a guess at where the answer moves the lean
        return self._truth if buys else -self._truth


class _Contrarian:
    """Gives each vertex the label that the learner finds less likely.

    That costs a confident learner most, so the next vertex is a neighbour of the most confident prediction
    so far, or a fresh one when no prediction with an unasked neighbour was more confident than the mean.
    """

    def __init__(self, game: Game, fresh: Iterator[tuple[Items, Floats]], hidden: list[int]) -> None:
        self._fresh, self._hidden = fresh, hidden
        self._free = game.order is None
        self._graph = game.adjacency
        self._next_edge = self._graph.indptr[:-1].tolist()
        self._asked = bytearray(game.n)
        self._confident: list[tuple[float, int]] = []
        self._total_confidence, self._round = 0.0, 0

    def present(self) -> Items:
        while self._confident and -self._confident[0][0] > self._total_confidence / self._round:
            vertex = self._confident[0][1]
            edge = self._next_edge[vertex]
            if edge == self._graph.indptr[vertex + 1]:
                heapq.heappop(self._confident)
                continue
            self._next_edge[vertex] += 1
            if not self._asked[neighbour := int(self._graph.indices[edge])]:
                return (neighbour,)
        return next(items for items, _ in self._fresh if not self._asked[items[0]])

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        (vertex,), mean = items, float(prediction[1] - prediction[0])
        self._asked[vertex] = 1
        self._round += 1
        self._total_confidence += abs(mean)
        if self._free:
            heapq.heappush(self._confident, (-abs(mean), vertex))
        positive = self._hidden[vertex] if mean == 0 else mean < 0
        return np.array([-1.0, 1.0] if positive else [1.0, -1.0])


@attrs.define(eq=False, slots=False)
class Adaptive(Generated):
    """Chooses both the query and the answer from the predictions that it has seen."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        self._strategy = (
            _Contrarian(self.game, self._rounds, self.hidden.tolist())
            if self.game.rules.asks_once
            else _Trader(self.game, self._rounds)
        )

    def present(self) -> Items:
        return self._strategy.present()

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        return self._strategy.reveal(items, prediction)

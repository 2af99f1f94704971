"""The ``per-query`` learner: the paper's relaxation without the semidefinite constraint."""

import math

import attrs
import numpy as np

from olframe import Floats, Game, Items


@attrs.define(eq=False)
class _Tally:
    """One query's history, with its outcomes in the order that its sorted items give."""

    payoffs: list[float]
    wins: list[float]
    rounds: int = 0


@attrs.define(eq=False, slots=False)
class PerQuery:
    """Learns each query on its own, by multiplicative weights.

    A query's t-th round has step √(ln m / t), for m outcomes, which keeps its regret under 2√(t ln m). Over
    Q queries and T rounds that sums to at most 2√(QT ln m): for pairs, of order n√T. The order in which a
    query names its items does not make it another query.
    """

    game: Game

    def __attrs_post_init__(self) -> None:
        self._outcomes = math.prod(self.game.shape)
        self._log_outcomes = math.log(self._outcomes)
        self._tallies: dict[Items, _Tally] = {}
        self._unseen = self._new_tally()
        self._rounds = 0
        self._reorderings: dict[Items, list[int]] = {}

    def _new_tally(self) -> _Tally:
        return _Tally([0.0] * self._outcomes, [0.5] * self._outcomes)

    def _locate(self, items: Items) -> tuple[Items, list[int]]:
        """The sorted query, and where each of this round's outcomes lies among that query's."""
        query = tuple(sorted(items))
        if query not in self._tallies:
            self.game.check_query(items)
        ranks = tuple(map(query.index, items))
        if ranks not in self._reorderings:
            places = np.arange(self._outcomes).reshape(self.game.shape)
            if self.game.kind == "local":
                places = places.transpose(ranks)
            elif self.game.kind == "gambling":
                places = places[list(ranks)]
            self._reorderings[ranks] = places.ravel().tolist()
        return query, self._reorderings[ranks]

    def _distribution(self, weights: list[float], places: list[int]) -> Floats:
        total = sum(weights)
        return np.array([weights[place] / total for place in places]).reshape(self.game.shape)

    def predict(self, items: Items) -> Floats:
        query, places = self._locate(items)
        tally = self._tallies.get(query, self._unseen)
        step, top = math.sqrt(self._log_outcomes / (tally.rounds + 1)), max(tally.payoffs)
        return self._distribution([math.exp(step * (total - top)) for total in tally.payoffs], places)

    def forecast(self, items: Items) -> Floats:
        """How often each outcome was paid best, counting from one half."""
        query, places = self._locate(items)
        return self._distribution(self._tallies.get(query, self._unseen).wins, places)

    def update(self, items: Items, payoff: Floats) -> None:
        query, places = self._locate(items)
        if query not in self._tallies:
            self._tallies[query] = self._new_tally()
        tally, values = self._tallies[query], np.asarray(payoff).ravel().tolist()
        top, bottom = max(values), min(values)
        for place, value in zip(places, values, strict=True):
            tally.payoffs[place] += value
            tally.wins[place] += bottom < value == top
        tally.rounds += 1
        self._rounds += 1

    def bound(self) -> float:
        rounds = self.game.rounds or self._rounds
        queries = min(rounds, math.comb(self.game.n, self.game.r))
        return 2 * math.sqrt(queries * rounds * self._log_outcomes)

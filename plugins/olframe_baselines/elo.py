"""The ``elo`` learner."""

import math

import attrs
import numpy as np

import olframe
from olframe import Facts, Floats, Game, Items, State

_PER_POINT = math.log(10) / 400


@attrs.define(eq=False, slots=False)
class Elo:
    """Elo ratings: backs the favourite, with no guarantee.

    A match moves both ratings by ``k`` times the surprise. The side named first gets ``home`` extra points,
    except on neutral ground.
    """

    game: Game
    k: float = 32.0
    home: float = 0.0

    def __attrs_post_init__(self) -> None:
        if self.game.kind != "gambling":
            raise olframe.Unsupported(f"elo plays gambling, not {self.game.kind}")
        if self.k <= 0:
            raise olframe.InputError(f"elo: k must be above 0; got {self.k}")
        self._ratings = [0.0] * self.game.n
        self._neutral = False

    def observe(self, facts: Facts) -> None:
        self._neutral = facts.get("neutral", self._neutral)

    def _first_wins(self, items: Items) -> float:
        if not 0 <= min(items) < max(items) < self.game.n:
            self.game.check_query(items)
        lead = self._ratings[items[0]] - self._ratings[items[1]] + (0 if self._neutral else self.home)
        return (1 + math.tanh(lead * _PER_POINT / 2)) / 2

    def forecast(self, items: Items) -> Floats:
        chance = self._first_wins(items)
        return np.array([chance, 1 - chance])

    def predict(self, items: Items) -> Floats:
        chance = self._first_wins(items)
        backing = 0.5 if chance == 0.5 else float(chance > 0.5)
        return np.array([backing, 1 - backing])

    def update(self, items: Items, payoff: Floats) -> None:
        result = 0.5 + float(payoff[0] - payoff[1]) / 4
        change = self.k * (result - self._first_wins(items))
        self._ratings[items[0]] += change
        self._ratings[items[1]] -= change
        self._neutral = False

    def scores(self) -> Floats:
        return np.array(self._ratings)

    def grow(self, n: int) -> None:
        self._ratings += [0.0] * (n - len(self._ratings))
        self.game = self.game.replace(n=len(self._ratings), k=len(self._ratings))

    def state(self) -> State:
        return {"ratings": self.scores()}

    def restore(self, state: State) -> None:
        self._ratings = np.asarray(state["ratings"], dtype=float).reshape(len(self._ratings)).tolist()

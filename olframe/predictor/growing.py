"""Give any learner room for new items, and a way to learn many rows."""

from typing import Any

import numpy as np

from olframe.games.game import Game
from olframe.players.build import Blueprint
from olframe.protocols import Facts, Floats, Ints, Items, optional_method

FIRST_CAPACITY = 16
SPARE = 2
"""Items kept unplayed, to stand for names that are asked about but unknown."""


def capacity_for(names: int) -> int:
    return max(FIRST_CAPACITY, 1 << (names + SPARE - 1).bit_length())


class GrowingLearner:
    """Holds a learner whose number of items doubles as needed.

    One that cannot ``grow`` is built again at each doubling and taught its rows again, which at most
    multiplies its work by the number of doublings.
    """

    def __init__(self, blueprint: Blueprint, game: Game, seed: int) -> None:
        self.blueprint, self.game, self.seed = blueprint, game, seed
        self._build(game)
        self.grows = optional_method(self.learner, "grow") is not None
        self._lessons: list[tuple[Items, Floats, Facts, Facts]] = []

    def _build(self, game: Game) -> None:
        rng = self.blueprint.spec.rng("learner", self.seed)
        self.learner: Any = self.blueprint.build(game=game, rng=rng)
        self.rng, self.observe = rng, optional_method(self.learner, "observe")
        self.forecast = optional_method(self.learner, "forecast") or self.learner.predict
        self.study = optional_method(self.learner, "study")

    def make_room(self, names: int) -> None:
        while names + SPARE > self.game.n:
            n = 2 * self.game.n
            larger = self.game.replace(n=n, k=n if self.game.k == self.game.n else self.game.k)
            if self.grows:
                self.learner.grow(n)
            else:
                self._build(larger)
                lessons, self._lessons = self._lessons, []
                for lesson in lessons:
                    self.teach(*lesson)
            self.game = larger

    def teach(self, items: Items, payoff: Floats, before: Facts, after: Facts) -> None:
        """Play one round."""
        if not self.grows:
            self._lessons.append((items, payoff.copy(), before, after))
        if self.observe and (before or (after and self.study)):
            self.observe({**before, **after} if self.study else before)
        if self.study:
            self.study(items, payoff)
            return
        self.learner.predict(items)
        if after and self.observe:
            self.observe(after)
        self.learner.update(items, payoff)

    def teach_many(self, items: Ints, payoffs: Floats, facts: Facts) -> None:
        if self.grows and optional_method(self.learner, "update_many"):
            self.learner.update_many(items, payoffs, facts)
            return
        columns = {key: np.asarray(values).tolist() for key, values in facts.items()}
        for row, pair in enumerate(items.tolist()):
            before = {key: values[row] for key, values in columns.items()}
            after = {"scores": tuple(before.pop("scores"))} if "scores" in before else {}
            self.teach(tuple(pair), payoffs[row], before, after)

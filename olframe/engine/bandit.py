"""Bandit feedback: the learner is told the payoff of one outcome, drawn from its own prediction."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from olframe.base.aliases import Facts, Floats, Items
from olframe.engine.moves import check_distribution
from olframe.players.wrapper import Wrapper


class BanditFeedback(Wrapper):
    """Stands between the round loop and a learner, which is never handed a table of payoffs.

    ``chance`` gives a number in [0, 1) for each round. What is observed after a prediction is held back,
    since a score tells who won. So are the claims that a learner makes for full feedback. Each draw is
    added to ``draws``, if that is a list.
    """

    withheld = ("bound", "certificate", "mistake_bound")

    def __init__(self, inner: Any, chance: Callable[[Items], float]) -> None:
        super().__init__(inner)
        self._chance = chance
        self.draws: list[int] | None = None
        self._prediction: Floats | None = None

    def _observe(self, facts: Facts) -> None:
        if self._prediction is None:
            self.inner.observe(facts)

    def predict(self, items: Items) -> Floats:
        self._prediction = prediction = self.inner.predict(items)
        return prediction

    def update(self, items: Items, payoff: Floats) -> None:
        ends = list(accumulate(check_distribution(payoff.shape, self._prediction)))
        outcome = bisect_right(ends, self._chance(items) * ends[-1])
        self._prediction = None
        if self.draws is not None:
            self.draws.append(outcome)
        self.inner.update_bandit(items, outcome, payoff.item(outcome))
